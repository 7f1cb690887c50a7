// Indirect calls work under retpolines, and slow paths in the large code model.
// RUN: env LEVELS=-O2 %run_case %t ok cc -mretpoline %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -mcmodel=large %s
// REQUIRES: x86_64
#include "case.h"
NOINLINE long work(Ref a, long n, Ref b) {
  long s = busy(n);
  return s + a->v + b->v;
}
long (*volatile fp)(Ref, long, Ref) = work;
int main() {
  Ref r = cell(7);
  long s = fp(r, 3, r);
  return CHECK(s == 17 && r->v == 7);
}
