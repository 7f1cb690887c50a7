#include "os/Memory.h"

#include "base/Bits.h"
#include "base/Cancellation.h"
#include "base/Print.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr int Anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int Writable = PROT_READ | PROT_WRITE;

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

uint64_t softLimit(decltype(RLIMIT_AS) Resource) {
  rlimit Limit{};
  return getrlimit(Resource, &Limit) == 0 ? Limit.rlim_cur : RLIM_INFINITY;
}

/// What a resource limit leaves, given the column of statm that it bounds.
uint64_t remaining(decltype(RLIMIT_AS) Resource, unsigned Column) {
  uint64_t Limit = softLimit(Resource), Used = 0;
  char Text[160];
  if (Limit == RLIM_INFINITY || !readText("/proc/self/statm", Text))
    return Limit;
  char *Next = Text;
  for (unsigned I = 0; I <= Column; ++I)
    Used = strtoull(Next, &Next, 10) * pageSize();
  return Limit > Used ? Limit - Used : 0;
}

} // namespace

bool AddressRange::claim(size_t Bytes, size_t Alignment) {
  // Linux places programs and mappings below 0x2c00'0000'0000 or above
  // 0x5500'0000'0000. The offset takes its randomness from the stack's.
  constexpr uintptr_t Area = uintptr_t(0x30) << 40, Spread = uintptr_t(1) << 42;
  auto Stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  Start = (Area + (Stack >> 20 << 28) % Spread) & ~(Alignment - 1);
  uintptr_t Last = Start + Bytes - pageSize();
  return open(Last, pageSize()) && close(Last, pageSize());
}

bool AddressRange::reserve(size_t Bytes, size_t Alignment) {
  KeepErrno Kept;
  auto Raw = reinterpret_cast<uintptr_t>(
      orNull(mmap(nullptr, Bytes + Alignment, PROT_NONE, Anonymous, -1, 0)));
  Start = alignUp(Raw, Alignment);
  Reserved = Raw != 0;
  return Reserved;
}

bool AddressRange::open(uintptr_t Begin, size_t Bytes) const {
  KeepErrno Kept;
  if (Reserved)
    return mprotect(pointer(Begin), Bytes, Writable) == 0;
  // An address is a hint, which the system takes if the range is free.
  void *Got = orNull(mmap(pointer(Begin), Bytes, Writable, Anonymous, -1, 0));
  if (Got && Got != pointer(Begin))
    munmap(Got, Bytes);
  return Got == pointer(Begin);
}

bool AddressRange::close(uintptr_t Begin, size_t Bytes) const {
  KeepErrno Kept;
  if (!Reserved)
    return munmap(pointer(Begin), Bytes) == 0;
  return orNull(
      mmap(pointer(Begin), Bytes, PROT_NONE, Anonymous | MAP_FIXED, -1, 0));
}

bool AddressRange::move(uintptr_t From, uintptr_t To, size_t Bytes) const {
  // The hole that it leaves would not be reserved.
  if (Reserved)
    return false;
  KeepErrno Kept;
  if (orNull(mremap(pointer(From), Bytes, Bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                    pointer(To))))
    return true;
  // The system may have unmapped the target before it failed.
  SP_CHECK(msync(pointer(To), Bytes, MS_ASYNC) == 0 || open(To, Bytes),
           "out of memory: the system took back part of the heap");
  return false;
}

void discardPages(uintptr_t Start, size_t Bytes) {
  KeepErrno Kept;
  // The system refuses to discard locked pages. Closed ones give ENOMEM.
  if (madvise(pointer(Start), Bytes, MADV_DONTNEED) != 0 && errno == EINVAL)
    memset(pointer(Start), 0, Bytes);
}

void preferHugePages(uintptr_t Start, size_t Bytes) {
  KeepErrno Kept;
  madvise(pointer(Start), Bytes, MADV_HUGEPAGE);
}

uint64_t availableMemory() {
  DeferCancellation Deferred;
  KeepErrno Kept;
  uint64_t Least = uint64_t(sysconf(_SC_PHYS_PAGES)) * pageSize();
  Least = least(Least, remaining(RLIMIT_AS, 0));
  Least = least(Least, remaining(RLIMIT_DATA, 5));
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
    Least = least(Least, Limit);
  }
  return Least;
}

uint64_t addressLimit() { return softLimit(RLIMIT_AS); }

size_t countMappings() {
  DeferCancellation Deferred;
  KeepErrno Kept;
  int File = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return 0;
  size_t Lines = 0;
  char Text[4096];
  for (ssize_t Length; (Length = read(File, Text, sizeof Text)) > 0;)
    while (Length)
      Lines += Text[--Length] == '\n';
  close(File);
  return Lines;
}

} // namespace seedpoint
