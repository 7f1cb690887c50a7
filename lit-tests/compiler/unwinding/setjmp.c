// An unmodified local is read after longjmp.
// RUN: %run_case %t ok cc %s
#include "case.h"
#include <setjmp.h>
jmp_buf jb;
NOINLINE void thrower(void) {
  sp_collect(SP_FULL);
  longjmp(jb, 1);
}
int main() {
  Ref a = cell(3);
  if (setjmp(jb))
    return CHECK(a->v == 3);
  thrower();
  abort();
}
