// A million guaranteed tail calls.
// RUN: env RATE=0.001 %run_case %t ok cc %s
#include "case.h"
NOINLINE long g(Ref a, long n);
NOINLINE long f(Ref a, long n) {
  if (!n)
    return a->v;
  __attribute__((musttail)) return g(a, n - 1);
}
NOINLINE long g(Ref a, long n) { __attribute__((musttail)) return f(a, n); }
int main() { return CHECK(f(cell(3), 1000000) == 3); }
