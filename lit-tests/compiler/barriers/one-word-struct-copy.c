// A one-word struct copy, which the optimiser would make an integer.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct B {
  Ref p;
};
NOINLINE void swap(struct B SP_GC *x, struct B SP_GC *y) {
  struct B t = *x;
  sp_collect(SP_FULL);
  *y = t;
}
NOINLINE void mv(struct B SP_GC *x, struct B SP_GC *y) { *y = *x; }
NOINLINE void viamemcpy(Ref *x, Ref *y) {
  Ref t;
  memcpy(&t, x, 8);
  sp_collect(SP_FULL);
  memcpy(y, &t, 8);
}
int main() {
  Ref a = cell(1), b = cell(2), c = cell(3);
  a->next = c;
  swap((struct B SP_GC *)a, (struct B SP_GC *)b);
  return CHECK(b->next == c);
}
