// Bump allocation from huge pages, never collected: what allocation costs when
// memory is free, and the source of the checksums.
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static _Thread_local char *bump_top, *bump_limit;

__attribute__((noinline, cold)) static char *refill(size_t bytes) {
  size_t size = bytes + ((size_t)256 << 20);
  char *start = mmap(0, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    perror("mmap");
    abort();
  }
  madvise(start, size, MADV_HUGEPAGE);
  bump_limit = start + size;
  return start;
}

static inline void *allocate(size_t bytes, int scanned) {
  (void)scanned;
  bytes = (bytes + 7) & ~(size_t)7;
  char *object = bump_top;
  if ((size_t)bump_limit - (size_t)object < bytes)
    object = refill(bytes);
  bump_top = object + bytes;
  return object;
}
