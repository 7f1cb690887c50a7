#include "os/Memory.h"

#include "base/Bits.h"
#include "base/Cancellation.h"
#include "base/Print.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr int Anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int Writable = PROT_READ | PROT_WRITE;

void *pointer(uintptr_t Address) { return reinterpret_cast<void *>(Address); }
void *orNull(void *Mapped) { return Mapped == MAP_FAILED ? nullptr : Mapped; }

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

void discardWholePages(uintptr_t Begin, uintptr_t End) {
  Begin = alignUp(Begin, pageSize());
  End = alignDown(End, pageSize());
  if (Begin < End)
    discardPages(Begin, End - Begin);
}

void preferHugePages(uintptr_t Start, size_t Bytes) {
  KeepErrno Kept;
  madvise(pointer(Start), Bytes, MADV_HUGEPAGE);
}

void avoidHugePages(uintptr_t Start, size_t Bytes) {
  KeepErrno Kept;
  madvise(pointer(Start), Bytes, MADV_NOHUGEPAGE);
}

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
