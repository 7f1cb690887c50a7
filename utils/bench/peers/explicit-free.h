// mimalloc, with every object freed by hand where it dies.
#include "peer.h"

#include <mimalloc.h>

#define RELEASE(object) mi_free(object)

// Zeroing here lets the compiler drop what the workload overwrites.
static inline void *allocate(size_t bytes, int scanned) {
  void *object = mi_malloc(bytes);
  return scanned ? __builtin_memset(object, 0, bytes) : object;
}
