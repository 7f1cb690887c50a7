// Raw casts that end before each safepoint.
// RUN: %run_case %t ok cc %s
#include "case.h"
int main() {
  Ref a = cell(1), b = cell(2);
  memcpy((void *)&a->v, (void *)&b->v, 8);
  sp_collect(SP_FULL);
  long r = ((struct Cell *)a)->v;
  sp_collect(SP_FULL);
  return CHECK(r + ((struct Cell *)a)->v == 4);
}
