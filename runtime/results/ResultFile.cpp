#include "results/ResultFile.h"

#include "base/Bits.h"
#include "base/Random.h"
#include "os/Process.h"
#include "unwind/UnwindTables.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint {
namespace {

void writePath(char (&Path)[protocol::MaxPath], const char *Name) {
  if (!*Name)
    Name = executablePath();
  char Folder[protocol::MaxPath];
  if (*Name != '/' && strchr(Name, '/') && getcwd(Folder, sizeof Folder))
    Text(Path).add("%s/%s", Folder, Name);
  else
    Text(Path).add("%s", Name);
}

/// Null unless the file is big enough for a result. If it is, the descriptor
/// is closed.
protocol::Result *mapResult(int Descriptor, size_t &Bytes) {
  struct stat File;
  if (fstat(Descriptor, &File) != 0 ||
      size_t(File.st_size) < sizeof(protocol::Result))
    return nullptr;
  Bytes = File.st_size;
  void *Mapping =
      mmap(nullptr, Bytes, PROT_READ | PROT_WRITE, MAP_SHARED, Descriptor, 0);
  if (Mapping == MAP_FAILED)
    return nullptr;
  close(Descriptor);
  return static_cast<protocol::Result *>(Mapping);
}

} // namespace

constinit ResultFile TheResults;

/// Slots are claimed in order and never given up, so no lock is needed.
uint32_t ResultFile::imageIndex(const char *Name) {
  uint64_t Hash = hashName(Name);
  for (uint32_t Index = *Name ? 1 : 0; Index < protocol::MaxImages; ++Index) {
    uint64_t Found = __atomic_load_n(&ImageNames[Index], __ATOMIC_ACQUIRE);
    if (!Found &&
        __atomic_compare_exchange_n(&ImageNames[Index], &Found, Hash, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      writePath(contents().Images[Index], Name);
      __atomic_fetch_add(&contents().ImageCount, 1, __ATOMIC_RELEASE);
      return Index;
    }
    if (Found == Hash)
      return Index;
  }
  return protocol::NoImage;
}

void ResultFile::readWishes(protocol::Result &Shared) {
  Wishes = Shared.Wishes;
  NoticeLimit =
      protocol::resultBytes(Shared.SiteCapacity, Shared.EntryCapacity) +
      protocol::MaxNoticeBytes;
  if (wants(protocol::WantSilence))
    divertMessages(Shared.Messages, sizeof Shared.Messages,
                   Shared.MessageBytes);
}

void ResultFile::setPath(const char *Path) { Text(NoticePath).add("%s", Path); }

void ResultFile::notify(protocol::Topic About, int Value, iovec Body) {
  if (!NoticeLimit)
    return;
  KeepErrno Errno;
  // The program may close any descriptor, so none is kept. These calls are made
  // directly, since libc's are cancellation points.
  long File = syscall(SYS_openat, AT_FDCWD, NoticePath,
                      O_WRONLY | O_APPEND | O_CLOEXEC);
  if (File < 0)
    return;
  protocol::Notice Head = {About, getpid(), Value, uint32_t(Body.iov_len)};
  iovec Parts[] = {{&Head, sizeof Head}, Body};
  if (uint64_t(lseek(int(File), 0, SEEK_END)) < NoticeLimit)
    syscall(SYS_writev, File, Parts, 2);
  syscall(SYS_close, File);
}

void ResultFile::becomeGuest(protocol::Result &Shared, size_t Bytes) {
  // A version of zero is yet to be written by the process that has just claimed
  // the file.
  if (Shared.Magic == protocol::Magic &&
      (!Shared.Version || Shared.Version == protocol::Version)) {
    Host = &Shared.Others;
    readWishes(Shared);
  } else {
    munmap(&Shared, Bytes);
  }
}

void ResultFile::claim(int Descriptor) {
  size_t Bytes = 0;
  protocol::Result *Shared = mapResult(Descriptor, Bytes);
  if (!Shared)
    return print("warning: descriptor %d is not a result file", Descriptor);

  uint64_t Sites = Shared->SiteCapacity, Entries = Shared->EntryCapacity;
  uint32_t Unclaimed = 0;
  if ((Sites | Entries) >> 40 ||
      protocol::resultBytes(Sites, Entries) > Bytes ||
      !__atomic_compare_exchange_n(&Shared->Magic, &Unclaimed, protocol::Magic,
                                   false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return becomeGuest(*Shared, Bytes);
  Host = nullptr;
  Shared->Version = protocol::Version;
  SiteCapacity = Sites;
  EntryCapacity = Shared->Wishes & protocol::WantEntries ? Entries : 0;
  Published = Shared;
  readWishes(*Shared);
  memset(ImageNames, 0, sizeof ImageNames);
}

void ResultFile::join(const char *Path) {
  int Descriptor = open(Path, O_RDWR | O_CLOEXEC);
  if (Descriptor < 0)
    return;
  size_t Bytes = 0;
  if (protocol::Result *Shared = mapResult(Descriptor, Bytes))
    becomeGuest(*Shared, Bytes);
  else
    close(Descriptor);
}

void ResultFile::leave(uint64_t Safepoints) {
  SharedSafepoints = Safepoints;
  if (!Published)
    return;
  memcpy(&Private, Published, offsetof(protocol::Result, Others));
  Host = &Published->Others;
  Published = nullptr;
  SiteCapacity = EntryCapacity = 0;
}

void ResultFile::shareFinding(const protocol::Finding &Found) {
  if (!Host)
    return;
  protocol::Fault What = Found.What;
  if (What == protocol::Fault::Signal ||
      What == protocol::Fault::RuntimeError) {
    __atomic_fetch_add(&Host->Crashes, 1, __ATOMIC_RELAXED);
    return;
  }
  if (__atomic_exchange_n(&Host->Claimed, 1, __ATOMIC_RELAXED))
    return;
  uint32_t Count = least(Private.ImageCount, protocol::MaxImages);
  memcpy(Host->Images, Private.Images, size_t(Count) * protocol::MaxPath);
  Host->ImageCount = Count;
  protocol::Finding Draft = Found;
  Draft.What = protocol::Fault::None;
  Host->Found = Draft;
  __atomic_store(&Host->Found.What, &What, __ATOMIC_RELEASE);
}

void ResultFile::shareWork(bool Scheduled, uint64_t Moved, bool Effective) {
  if (!Host)
    return;
  __atomic_fetch_add(&Host->Scheduled, Scheduled, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Host->Moved, Moved, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Host->Effective, Effective, __ATOMIC_RELAXED);
}

void ResultFile::shareSafepoints(uint64_t Total) {
  if (!Host)
    return;
  // A thread with an older total adds a negative amount, which wraps.
  uint64_t Before =
      __atomic_exchange_n(&SharedSafepoints, Total, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Host->Safepoints, Total - Before, __ATOMIC_RELAXED);
}

void ResultFile::listEntry(const protocol::Entry &Collection) {
  protocol::Result &Out = contents();
  if (!(Out.Wishes & protocol::WantEntries))
    return;
  uint64_t Index = Out.EntryCount;
  if (Index < EntryCapacity)
    arrayAt<protocol::Entry>(protocol::entriesOffset(SiteCapacity))[Index] =
        Collection;
  __atomic_store_n(&Out.EntryCount, Index + 1, __ATOMIC_RELEASE);
}

void ResultFile::listSite(size_t Index, const protocol::Site &Site) {
  if (Index < SiteCapacity)
    arrayAt<protocol::Site>(protocol::SitesOffset)[Index] = Site;
  if (Index >= contents().SiteCount)
    __atomic_store_n(&contents().SiteCount, Index + 1, __ATOMIC_RELEASE);
}

protocol::Place ResultFile::placeOf(uintptr_t Address) {
  KeepErrno Errno;
  LoadedImage Image;
  if (findLoadedImage(Address, Image)) {
    // The executable is listed first, so that ImageCount covers every index.
    imageIndex("");
    uint32_t Index = imageIndex(Image.Path);
    if (Index != protocol::NoImage)
      return {Address - static_cast<const link_map *>(Image.Identity)->l_addr,
              Index, 0};
  }
  return {Address, protocol::NoImage, 0};
}

const char *ResultFile::libraryName(uint32_t Image) {
  SP_ASSERT(Image < protocol::MaxImages);
  if (Image == 0)
    return "";
  const char *Path = contents().Images[Image], *Slash = strrchr(Path, '/');
  return Slash ? Slash + 1 : Path;
}

} // namespace seedpoint
