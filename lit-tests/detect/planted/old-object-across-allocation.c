// The unprotected object is old, so only a full moving collection exposes it.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// CHECK: ERROR: stale pointer: read at offset 8 of a moved 'struct Cell'
// CHECK-NEXT: used at #0 describe {{[^ ]*}}:[[@LINE+13]]
// CHECK-NEXT: moved at #0 describe {{[^ ]*}}:[[@LINE+11]] {{.*}}(full collection, safepoint
//
// Minor collections alone cannot find it, however many there are.
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 %t | diff - %t.plain

#include "case.h"

SP_NATIVE static long describe(Ref settings) {
#ifdef FIXED
  sp_pin(settings);
#endif
  Ref label = SP_NEW(struct Cell); // MOVED
  label->v = settings->v;          // USED
  long v = label->v;
#ifdef FIXED
  sp_unpin(settings);
#endif
  return v;
}

int main(void) {
  Ref settings = cell(5);
  for (int i = 0; i < 4; i++)
    sp_collect(SP_FULL);
  busy(300000);
  return CHECK(describe(settings) + settings->v == 10);
}
