// An atomic load into a heap slot is integers at both ends, and needs a barrier.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
#include "case.h"
NOINLINE void get(Ref SP_GC *p, Ref SP_GC *out) {
  __atomic_load(p, out, __ATOMIC_ACQUIRE);
}
int main() {
  Ref old = cell(1);
  sp_collect(SP_FULL);
  sp_collect(SP_FULL);
  busy(9);
  Ref y = cell(7);
  y->next = y;
  get(&y->next, &old->next);
  busy(3);
  return CHECK(old->next->v == 7);
}
