// A pointer to a field is the only way to the object.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE long use(long SP_GC *p) {
  sp_collect(SP_FULL);
  return *p;
}
int main() {
  Ref a = cell(7);
  return CHECK(use(&a->v) == 7);
}
