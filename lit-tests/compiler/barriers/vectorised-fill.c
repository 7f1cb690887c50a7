// Loops over references that vectorise.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE void fill(Ref SP_GC *a, Ref x, long n) {
  for (long i = 0; i < n; i++)
    a[i] = x;
}
NOINLINE void swap2(Ref SP_GC *a) {
  Ref x = a[0], y = a[1];
  sp_collect(SP_FULL);
  a[2] = x;
  a[3] = y;
}
int main(int c, char **argv) {
  Ref SP_GC *a = SP_NEW_ARRAY(Ref, 64);
  Ref x = cell(9);
  fill(a, x, 63 + c);
  a[1] = x = cell(8);
  swap2(a);
  return CHECK(a[63]->v == 9 && a[2]->v == 9 && a[3]->v == 8);
}
