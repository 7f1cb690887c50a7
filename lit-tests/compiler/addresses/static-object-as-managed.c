// A static object is used through a managed pointer.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct Cell st = {0, 5};
NOINLINE long f(struct Cell *p) {
  Ref a = (Ref)p;
  a->next = cell(2);
  sp_collect(SP_FULL);
  return a->v + a->next->v;
}
int main() { return CHECK(f(&st) == 7); }
