#include "base/Pages.h"

#include "base/Lock.h"
#include "base/Print.h"

#include <sys/mman.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr int Anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int Writable = PROT_READ | PROT_WRITE;

void *orNull(void *Mapped) { return Mapped == MAP_FAILED ? nullptr : Mapped; }

struct {
  pthread_mutex_t Guard = PTHREAD_MUTEX_INITIALIZER;
  void *Start = nullptr;
  size_t Bytes = 0;
} Spare;

template <class Function> void *withSpareMemory(Function Map) {
  KeepErrno Kept;
  if (void *Mapped = orNull(Map()))
    return Mapped;
  releaseSpareMemory();
  return orNull(Map());
}

} // namespace

size_t pageSize() { return getpagesize(); }

bool holdSpareMemory(size_t Bytes) {
  KeepErrno Kept;
  Lock Held(Spare.Guard);
  if (Bytes <= Spare.Bytes)
    return true;
  void *Start = orNull(
      Spare.Bytes ? mremap(Spare.Start, Spare.Bytes, Bytes, MREMAP_MAYMOVE)
                  : mmap(nullptr, Bytes, Writable, Anonymous, -1, 0));
  if (Start) {
    Spare.Start = Start;
    Spare.Bytes = Bytes;
  }
  return Start;
}

void releaseSpareMemory() {
  KeepErrno Kept;
  // A signal handler may get here, so it must not wait.
  if (pthread_mutex_trylock(&Spare.Guard) == 0) {
    if (Spare.Bytes)
      munmap(Spare.Start, Spare.Bytes);
    Spare.Bytes = 0;
    pthread_mutex_unlock(&Spare.Guard);
  }
}

void *mapPages(size_t Bytes) {
  return withSpareMemory(
      [&] { return mmap(nullptr, Bytes, Writable, Anonymous, -1, 0); });
}

void *mapTable(size_t Bytes) {
  void *Table = mapPages(Bytes);
  SP_CHECK(Table, "out of memory for a table of %zu bytes", Bytes);
  return Table;
}

void *remapPages(void *Start, size_t OldBytes, size_t NewBytes) {
  return withSpareMemory(
      [&] { return mremap(Start, OldBytes, NewBytes, MREMAP_MAYMOVE); });
}

void unmapPages(void *Start, size_t Bytes) {
  KeepErrno Kept;
  munmap(Start, Bytes);
}

} // namespace seedpoint
