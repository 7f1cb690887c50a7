// A variadic function that collects and returns a value.
// RUN: %run_case %t ok cc %s
#include "case.h"
#include <stdarg.h>
NOINLINE long sum(int n, ...) {
  va_list ap;
  va_start(ap, n);
  sp_collect(SP_FULL);
  return va_arg(ap, long);
}
int main() {
  Ref a = cell(1);
  long r = sum(1, 5L);
  return CHECK(r + a->v == 6);
}
