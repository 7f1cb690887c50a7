// An object that a call pins may stay young. Every later minor collection must
// pin it again, though the frame that holds its address has not run since.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// CHECK: ok
#include "case.h"

NOINLINE static long descend(long depth) {
  if (!depth)
    return busy(1000000);
  Ref held = cell(depth);
  long below = descend(depth - 1);
  sp_keep_alive(held);
  return below + held->v;
}

// Its frames hold nothing young after a few collections, so scans skip them.
SP_NATIVE NOINLINE static long read_afterwards(const long *number) {
  descend(100);
  return *(const volatile long *)number;
}

NOINLINE static long pass_address(void) {
  return read_afterwards((const long *)&cell(42)->v) + 1;
}

int main(void) {
  long read = pass_address();
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(read == 43 && stats.minor_collections > 5 &&
               stats.objects_moved >= 100);
}
