// A global holds the only reference.
// RUN: %run_case %t ok cc %s
#include "case.h"
Ref g;
int main() {
  g = cell(4);
  sp_collect(SP_FULL);
  return CHECK(g->v == 4);
}
