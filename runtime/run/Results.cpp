#include "run/Results.h"

#include "base/Bits.h"
#include "os/Process.h"
#include "schedule/Random.h"
#include "unwind/UnwindTables.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::schedule {
namespace {

wire::Result Private;
wire::Result *Published = nullptr;
/// Set in a guest, whose own results are private.
wire::Guests *Host = nullptr;

/// Read once, because the program can write over the mapping.
uint64_t SiteCapacity = 0, EntryCapacity = 0;

/// Each image's name as the loader has it, which may be a relative path.
uint64_t ImageNames[wire::MaxImages];

template <class T> T *arrayAt(size_t Offset) {
  return reinterpret_cast<T *>(reinterpret_cast<char *>(Published) + Offset);
}

void writePath(char (&Path)[wire::MaxPath], const char *Name) {
  if (!*Name)
    Name = executablePath();
  char Folder[wire::MaxPath];
  if (*Name != '/' && strchr(Name, '/') && getcwd(Folder, sizeof Folder))
    Text(Path).add("%s/%s", Folder, Name);
  else
    Text(Path).add("%s", Name);
}

/// Slots are claimed in order and never given up, so no lock is needed.
uint32_t imageIndex(const char *Name) {
  uint64_t Hash = hashName(Name);
  for (uint32_t Index = *Name ? 1 : 0; Index < wire::MaxImages; ++Index) {
    uint64_t Found = __atomic_load_n(&ImageNames[Index], __ATOMIC_ACQUIRE);
    if (!Found &&
        __atomic_compare_exchange_n(&ImageNames[Index], &Found, Hash, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      writePath(results().Images[Index], Name);
      __atomic_fetch_add(&results().ImageCount, 1, __ATOMIC_RELEASE);
      return Index;
    }
    if (Found == Hash)
      return Index;
  }
  return wire::NoImage;
}

/// Null unless the file is big enough for a result. Else closes the descriptor.
wire::Result *mapResult(int Descriptor, size_t &Bytes) {
  struct stat File;
  if (fstat(Descriptor, &File) != 0 || size_t(File.st_size) < sizeof Private)
    return nullptr;
  Bytes = File.st_size;
  void *Mapping =
      mmap(nullptr, Bytes, PROT_READ | PROT_WRITE, MAP_SHARED, Descriptor, 0);
  if (Mapping == MAP_FAILED)
    return nullptr;
  close(Descriptor);
  return static_cast<wire::Result *>(Mapping);
}

void becomeGuest(wire::Result &Shared, size_t Bytes) {
  // A version of zero is yet to be written by the process that has just won.
  if (Shared.Magic == wire::Magic &&
      (!Shared.Version || Shared.Version == wire::Version))
    Host = &Shared.Others;
  else
    munmap(&Shared, Bytes);
}

} // namespace

wire::Result &results() { return Published ? *Published : Private; }
bool isSupervised() { return Published; }
bool isGuest() { return Host; }

void openResults(int Descriptor) {
  size_t Bytes = 0;
  wire::Result *Shared = mapResult(Descriptor, Bytes);
  if (!Shared)
    return print("warning: descriptor %d is not a result file", Descriptor);

  uint64_t Sites = Shared->SiteCapacity, Entries = Shared->EntryCapacity;
  uint32_t Unclaimed = 0;
  if ((Sites | Entries) >> 40 || wire::resultBytes(Sites, Entries) > Bytes ||
      !__atomic_compare_exchange_n(&Shared->Magic, &Unclaimed, wire::Magic,
                                   false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return becomeGuest(*Shared, Bytes);
  Host = nullptr;
  Shared->Version = wire::Version;
  SiteCapacity = Sites;
  EntryCapacity = Shared->Wishes & wire::WantEntries ? Entries : 0;
  Published = Shared;
  memset(ImageNames, 0, sizeof ImageNames);
}

void joinResults(const char *Path) {
  int Descriptor = open(Path, O_RDWR | O_CLOEXEC);
  if (Descriptor < 0)
    return;
  size_t Bytes = 0;
  if (wire::Result *Shared = mapResult(Descriptor, Bytes))
    becomeGuest(*Shared, Bytes);
  else
    close(Descriptor);
}

void leaveResults() {
  if (!Published)
    return;
  memcpy(&Private, Published, offsetof(wire::Result, Others));
  Host = &Published->Others;
  Published = nullptr;
  SiteCapacity = EntryCapacity = 0;
}

void shareFinding(const wire::Finding &Found) {
  if (!Host)
    return;
  wire::Fault What = Found.What;
  if (What == wire::Fault::Signal || What == wire::Fault::RuntimeError) {
    __atomic_fetch_add(&Host->Crashes, 1, __ATOMIC_RELAXED);
    return;
  }
  if (__atomic_exchange_n(&Host->Claimed, 1, __ATOMIC_RELAXED))
    return;
  uint32_t Count = least(Private.ImageCount, wire::MaxImages);
  memcpy(Host->Images, Private.Images, size_t(Count) * wire::MaxPath);
  Host->ImageCount = Count;
  wire::Finding Draft = Found;
  Draft.What = wire::Fault::None;
  Host->Found = Draft;
  __atomic_store(&Host->Found.What, &What, __ATOMIC_RELEASE);
}

void shareWork(bool Scheduled, uint64_t Moved, bool Effective) {
  if (!Host)
    return;
  __atomic_fetch_add(&Host->Scheduled, Scheduled, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Host->Moved, Moved, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Host->Effective, Effective, __ATOMIC_RELAXED);
}

void listEntry(const wire::Entry &Collection) {
  wire::Result &Out = results();
  if (!(Out.Wishes & wire::WantEntries))
    return;
  uint64_t Index = Out.EntryCount;
  if (Index < EntryCapacity)
    arrayAt<wire::Entry>(wire::entriesOffset(SiteCapacity))[Index] = Collection;
  __atomic_store_n(&Out.EntryCount, Index + 1, __ATOMIC_RELEASE);
}

void listSite(size_t Index, const wire::Site &Site) {
  if (Index < SiteCapacity)
    arrayAt<wire::Site>(wire::SitesOffset)[Index] = Site;
  if (Index >= results().SiteCount)
    __atomic_store_n(&results().SiteCount, Index + 1, __ATOMIC_RELEASE);
}

wire::Place placeOf(uintptr_t Address) {
  KeepErrno Errno;
  LoadedImage Image;
  if (findLoadedImage(Address, Image)) {
    // The executable is listed first, so that ImageCount covers every index.
    imageIndex("");
    uint32_t Index = imageIndex(Image.Path);
    if (Index != wire::NoImage)
      return {Address - static_cast<const link_map *>(Image.Identity)->l_addr,
              Index, 0};
  }
  return {Address, wire::NoImage, 0};
}

const char *libraryName(uint32_t Image) {
  if (Image == 0)
    return "";
  const char *Path = results().Images[Image], *Slash = strrchr(Path, '/');
  return Slash ? Slash + 1 : Path;
}

} // namespace seedpoint::schedule
