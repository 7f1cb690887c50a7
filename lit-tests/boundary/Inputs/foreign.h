// For foreign code, which must never hold up a collection.
#pragma once
#include <sched.h>

// Returns once the other thread has made a whole collection of each kind.
static inline void await_collections(const long *count) {
  long seen = __atomic_load_n(count, __ATOMIC_ACQUIRE);
  while (__atomic_load_n(count, __ATOMIC_ACQUIRE) < seen + 6)
    sched_yield();
}
