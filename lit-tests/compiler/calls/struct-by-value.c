// A three-word struct of references is passed by value.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct S {
  Ref a, b, c;
};
NOINLINE long use(struct S s) {
  sp_collect(SP_FULL);
  return s.a->v + s.b->v + s.c->v;
}
int main() {
  struct S s;
  s.a = cell(1);
  s.b = cell(2);
  s.c = cell(3);
  return CHECK(use(s) == 6);
}
