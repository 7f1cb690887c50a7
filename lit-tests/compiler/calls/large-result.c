// A three-word struct result.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct S {
  Ref a, b, c;
};
NOINLINE struct S three(void) {
  struct S s;
  s.a = cell(1);
  s.b = cell(2);
  s.c = cell(3);
  return s;
}
int main() {
  struct S s = three();
  sp_collect(SP_FULL);
  return CHECK(s.a->v + s.b->v + s.c->v == 6);
}
