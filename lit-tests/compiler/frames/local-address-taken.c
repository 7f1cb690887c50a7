// A callee fills a local through its address.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE void fill(Ref *p, long v) { *p = cell(v); }
int main() {
  Ref a, b;
  fill(&a, 1);
  fill(&b, 2);
  sp_collect(SP_FULL);
  return CHECK(a->v + b->v == 3);
}
