// The window opens only on the 700th visit of a hot site.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %stress %t 2>&1 | FileCheck %s
// RUN: %stress %t.fixed | diff - %t.plain
//
// CHECK: ERROR: stale pointer: {{.*}} (seed=1 safepoint=1402)
// CHECK-NEXT: used at #0 step {{[^ ]*}}:[[@LINE+13]]
// CHECK-NEXT: moved at #0 step {{[^ ]*}}:[[@LINE+6]] {{.*}}(minor collection, safepoint 1402)

#include "case.h"

SP_NATIVE static long step(sp_handle state, long visit) {
  Ref before = sp_handle_get(state);
  Ref scratch = SP_NEW(struct Cell); // MOVED
  scratch->v = visit;
#ifdef FIXED
  before = sp_handle_get(state);
#endif
  Ref current = visit == 700 ? before : (Ref)sp_handle_get(state);
  return current->v + scratch->v; // USED
}

int main(void) {
  long sum = 0;
  for (long visit = 0; visit < 2000; visit++) {
    sp_handle state = sp_handle_new(cell(1));
    sum += step(state, visit);
    sp_handle_free(state);
  }
  return CHECK(sum == 2000 + 1999L * 2000 / 2);
}
