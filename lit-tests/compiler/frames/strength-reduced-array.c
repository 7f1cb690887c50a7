// Loop strength reduction runs after lowering, and rewrites the uses of a stack
// array's address that follow a loop over it. The map must still find it.
// RUN: env LEVELS="-O2 -O3" %run_case %t ok cc %s
#include "case.h"

NOINLINE long last_of_copy(unsigned long extra, Ref x, Ref y) {
  unsigned long n = 9 + extra % 2 * 7;
  Ref SP_GC *from = SP_NEW_ARRAY(Ref, n);
  Ref copy[24] = {0};
  for (unsigned long i = 0; i < n; i++)
    copy[i] = from[i] == x ? y : from[i];
  long last = copy[n - 1]->v;
  sp_collect(SP_FULL);
  return last + copy[n - 2]->v;
}

int main(void) { return CHECK(last_of_copy(7, 0, cell(5)) == 10); }
