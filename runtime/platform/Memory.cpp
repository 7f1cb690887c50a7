#include "platform/Memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr int Anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct KeptErrno {
  int Saved = errno;
  ~KeptErrno() { errno = Saved; }
};

void *pointer(uintptr_t Address) { return reinterpret_cast<void *>(Address); }
void *orNull(void *Mapped) { return Mapped == MAP_FAILED ? nullptr : Mapped; }

template <size_t Size> bool readText(const char *Path, char (&Text)[Size]) {
  int File = open(Path, O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return false;
  ssize_t Length = read(File, Text, Size - 1);
  close(File);
  Text[Length > 0 ? Length : 0] = '\0';
  return Length > 0;
}

/// A cgroup is bound by its own limit and by that of each ancestor.
uint64_t cgroupLimit(const char *Mount, char *Group, const char *File) {
  uint64_t Least = UINT64_MAX;
  for (;;) {
    char Path[512], Text[32];
    snprintf(Path, sizeof Path, "%s%s/%s", Mount, Group, File);
    // No limit is spelt "max", which reads as 0.
    uint64_t Limit = readText(Path, Text) ? strtoull(Text, nullptr, 10) : 0;
    if (Limit && Limit < Least)
      Least = Limit;
    char *Slash = strrchr(Group, '/');
    if (!Slash)
      return Least;
    *Slash = '\0';
  }
}

} // namespace

size_t pageSize() { return sysconf(_SC_PAGESIZE); }

void *mapPages(size_t Bytes) {
  KeptErrno Kept;
  return orNull(mmap(nullptr, Bytes, PROT_READ | PROT_WRITE, Anonymous, -1, 0));
}

void *remapPages(void *Start, size_t OldBytes, size_t NewBytes) {
  KeptErrno Kept;
  return orNull(mremap(Start, OldBytes, NewBytes, MREMAP_MAYMOVE));
}

void unmapPages(void *Start, size_t Bytes) {
  KeptErrno Kept;
  munmap(Start, Bytes);
}

uintptr_t reserveAddresses(size_t Bytes, size_t Alignment) {
  KeptErrno Kept;
  auto Raw = reinterpret_cast<uintptr_t>(
      orNull(mmap(nullptr, Bytes + Alignment, PROT_NONE, Anonymous, -1, 0)));
  if (!Raw)
    return 0;
  uintptr_t Start = (Raw + Alignment - 1) & ~(Alignment - 1);
  if (Start != Raw)
    munmap(pointer(Raw), Start - Raw);
  munmap(pointer(Start + Bytes), Raw + Alignment - Start);
  return Start;
}

bool openPages(uintptr_t Start, size_t Bytes) {
  KeptErrno Kept;
  return mprotect(pointer(Start), Bytes, PROT_READ | PROT_WRITE) == 0;
}

bool closePages(uintptr_t Start, size_t Bytes) {
  KeptErrno Kept;
  return orNull(
      mmap(pointer(Start), Bytes, PROT_NONE, Anonymous | MAP_FIXED, -1, 0));
}

void discardPages(uintptr_t Start, size_t Bytes) {
  KeptErrno Kept;
  // The system refuses to discard locked pages.
  if (madvise(pointer(Start), Bytes, MADV_DONTNEED) != 0)
    memset(pointer(Start), 0, Bytes);
}

void preferHugePages(uintptr_t Start, size_t Bytes) {
  KeptErrno Kept;
  madvise(pointer(Start), Bytes, MADV_HUGEPAGE);
}

uint64_t availableMemory() {
  KeptErrno Kept;
  uint64_t Least = uint64_t(sysconf(_SC_PHYS_PAGES)) * pageSize();
  char Text[2048];
  if (!readText("/proc/self/cgroup", Text))
    return Least;
  // Each line is "ID:CONTROLLERS:GROUP". Version 2 lists no controllers.
  char *Rest = nullptr;
  for (char *Line = strtok_r(Text, "\n", &Rest); Line;
       Line = strtok_r(nullptr, "\n", &Rest)) {
    char *Controllers = strchr(Line, ':');
    char *Group = Controllers ? strchr(++Controllers, ':') : nullptr;
    if (!Group)
      continue;
    *Group++ = '\0';
    uint64_t Limit = UINT64_MAX;
    if (!*Controllers)
      Limit = cgroupLimit("/sys/fs/cgroup", Group, "memory.max");
    else if (strstr(Controllers, "memory"))
      Limit =
          cgroupLimit("/sys/fs/cgroup/memory", Group, "memory.limit_in_bytes");
    if (Limit < Least)
      Least = Limit;
  }
  return Least;
}

} // namespace seedpoint
