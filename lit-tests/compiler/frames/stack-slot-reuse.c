// Integers reuse the stack space of dead references.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE void fill(Ref *p) {
  p[0] = cell(1);
  p[1] = cell(2);
}
Ref sink;
NOINLINE void ints(long *p) { p[0] = p[1] = (long)cell(0); }
int main() {
  long r;
  {
    Ref a[2];
    fill(a);
    r = a[0]->v + a[1]->v;
  }
  {
    long b[2];
    ints(b);
    long s = *(volatile long *)b;
    sp_collect(SP_FULL);
    r += s != *(volatile long *)b;
  }
  return CHECK(r == 3);
}
