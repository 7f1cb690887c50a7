// A two-word struct result is live across a call.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct S {
  Ref a, b;
};
NOINLINE struct S two(long x) {
  struct S s;
  s.a = cell(x);
  s.b = cell(2);
  return s;
}
NOINLINE struct S fwd(long x) {
  struct S s = two(x);
  sp_collect(SP_FULL);
  return s;
}
int main(int c, char **argv) {
  struct S s = fwd(c);
  sp_collect(SP_FULL);
  return CHECK(s.a->v + s.b->v == 3);
}
