// A cursor minus its base, across collections.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE long f(char SP_GC *a, long n) {
  char SP_GC *p = a;
  long s = 0;
  while (*p != 1) {
    p++;
    sp_collect(SP_FULL);
    s += p - a;
  }
  return s;
}
int main() {
  char SP_GC *a = SP_NEW_ARRAY(char, 16);
  a[4] = 1;
  return CHECK(f(a, 4) == 10);
}
