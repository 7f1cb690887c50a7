// A lambda captures references.
// RUN: %run_case %t ok c++ %s
#include "case.h"
template <class X> struct Smart {
  X SP_GC *p;
  X SP_GC *operator->() const { return p; }
};
template <class F> NOINLINE long call(F &f) {
  sp_collect(SP_FULL);
  return f();
}
int main() {
  Smart<Cell> a{cell(3)};
  Ref b = cell(4);
  auto f = [a, b] { return a->v + b->v; };
  return CHECK(call(f) == 7);
}
