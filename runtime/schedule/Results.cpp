#include "schedule/Results.h"

#include "platform/Process.h"
#include "platform/UnwindTables.h"
#include "schedule/Random.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::schedule {
namespace {

wire::Result Private;
wire::Result *Published = nullptr;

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

} // namespace

wire::Result &results() { return Published ? *Published : Private; }
bool isSupervised() { return Published; }

void openResults(int Descriptor) {
  struct stat File;
  void *Mapping = MAP_FAILED;
  if (fstat(Descriptor, &File) == 0 && size_t(File.st_size) >= sizeof Private)
    Mapping = mmap(nullptr, File.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                   Descriptor, 0);
  if (Mapping == MAP_FAILED)
    return print("warning: descriptor %d is not a result file", Descriptor);
  close(Descriptor);

  auto *Shared = static_cast<wire::Result *>(Mapping);
  uint64_t Sites = Shared->SiteCapacity, Entries = Shared->EntryCapacity;
  uint32_t Unclaimed = 0;
  if ((Sites | Entries) >> 40 ||
      wire::resultBytes(Sites, Entries) > size_t(File.st_size) ||
      !__atomic_compare_exchange_n(&Shared->Magic, &Unclaimed, wire::Magic,
                                   false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    munmap(Mapping, File.st_size);
    return;
  }
  Shared->Version = wire::Version;
  SiteCapacity = Sites;
  EntryCapacity = Shared->Wishes & wire::WantEntries ? Entries : 0;
  Published = Shared;
  memset(ImageNames, 0, sizeof ImageNames);
}

void leaveResults() {
  if (!Published)
    return;
  Private = *Published;
  Published = nullptr;
  SiteCapacity = EntryCapacity = 0;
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
