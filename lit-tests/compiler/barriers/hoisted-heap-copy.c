// A loop-invariant struct copy in the heap, with a poll in the loop.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct B {
  Ref p;
};
NOINLINE void fill(struct B SP_GC *restrict d, struct B SP_GC *restrict s,
                   long n) {
  for (long i = 0; i < n; i++)
    d[i] = *s;
}
int main(int c, char **argv) {
  Ref a = cell(1), x = cell(2);
  a->next = x;
  Ref SP_GC *d = SP_NEW_ARRAY(Ref, 64);
  fill((struct B SP_GC *)d, (struct B SP_GC *)a, 63 + c);
  return CHECK(d[63] == x);
}
