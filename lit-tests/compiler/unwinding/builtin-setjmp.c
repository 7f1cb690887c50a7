// __builtin_setjmp returns twice, though its intrinsic is not marked so.
// REQUIRES: x86_64
// RUN: env LEVELS="-O0 -O2" %run_case %t ok cc %s
#include "case.h"

static void *buffer[5];

NOINLINE static void jump(void) {
  sp_collect(SP_FULL);
  __builtin_longjmp(buffer, 1);
}

int main(void) {
  Ref a = cell(2);
  if (!__builtin_setjmp(buffer))
    jump();
  return CHECK(a->v == 2);
}
