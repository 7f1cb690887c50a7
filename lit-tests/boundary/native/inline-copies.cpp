// A hand-managed file and an instrumented one use the same inline functions.
// Each gets copies of its own kind, whichever comes first in the link.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: g++ -O0 -I %build/include -DNATIVE -c %s -o native.o
// RUN: for order in '%s native.o' 'native.o %s' '%s native.o -fprofile-generate' \
// RUN:     '%s native.o -finstrument-functions'; do \
// RUN:   seedpoint c++ -O0 -I %inputs $order -o program && \
// RUN:   %stress timeout 60 ./program 2>&1 | FileCheck %inputs/moved.check || exit; done
#include <sched.h>
#include <seedpoint/gc.h>

inline void await(const long *count, int collections, int rounds) {
  long seen = __atomic_load_n(count, __ATOMIC_ACQUIRE);
  while (rounds-- &&
         __atomic_load_n(count, __ATOMIC_ACQUIRE) < seen + collections)
    sched_yield();
}

bool stays_put(void *slot, const long *count);

#ifdef NATIVE
bool stays_put(void *slot, const long *count) {
  void *before = *static_cast<void *volatile *>(slot);
  await(count, 3, 50);
  return before == *static_cast<void *volatile *>(slot);
}
#else
#include "../Inputs/collector.h"

static Ref root;

int main() {
  start_collector();
  bool right = true;
  for (int i = 0; i < 20; i++) {
    await(&collections, 3, -1);
    root = cell(7);
    right &= stays_put(static_cast<void *>(&root), &collections);
  }
  stop_collector();
  return CHECK(right && root->v == 7);
}
#endif
