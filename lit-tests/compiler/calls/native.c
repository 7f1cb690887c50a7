// The optimiser never looks through a call between native and instrumented
// code: `same` returns its argument, but not at the same address.
// RUN: %run_case %t ok cc %s
#include "case.h"

static Ref same(Ref c) {
  sp_collect(SP_FULL);
  return c;
}

SP_NATIVE static long native(Ref c) { return same(c)->v; }

// Inlined into its native caller, this would lose its barrier.
static inline void attach(Ref owner, Ref value) { owner->next = value; }

SP_NATIVE static void native_attach(Ref owner, Ref value) {
  attach(owner, value);
}

int main(void) {
  Ref owner = cell(6);
  for (int i = 0; i < 3; i++)
    sp_collect(SP_FULL);
  native_attach(owner, cell(7));
  sp_collect(SP_MINOR);
  return CHECK(native(owner) == 6 && owner->next->v == 7);
}
