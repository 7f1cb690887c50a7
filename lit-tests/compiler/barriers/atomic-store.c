// Atomic accesses to a reference field.
// RUN: %run_case %t ok cc %s
#include "case.h"
int main() {
  Ref a = cell(3), b = cell(4);
  __atomic_store_n(&a->next, b, __ATOMIC_SEQ_CST);
  Ref c = __atomic_load_n(&a->next, __ATOMIC_SEQ_CST);
  sp_collect(SP_FULL);
  return CHECK(c->v == 4);
}
NOINLINE void st(Ref a, Ref b) {
  __atomic_store_n(&a->next, b, __ATOMIC_SEQ_CST);
}
NOINLINE int cas(Ref a, Ref o, Ref n) {
  return __sync_bool_compare_and_swap(&a->next, o, n);
}
