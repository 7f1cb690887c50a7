// The optimiser never looks through a call between native and instrumented
// code: `same` returns its argument, but not at the same address.
// RUN: %run_case %t ok cc %s
#include "case.h"

static Ref same(Ref c) {
  sp_collect(SP_FULL);
  return c;
}

SP_NATIVE static long native(Ref c) { return same(c)->v; }

int main(void) { return CHECK(native(cell(6)) == 6); }
