// An object that only unions reach lives no longer than they do, and all that a
// finalizer or an ephemeron may still read stays valid.
// RUN: env LEVELS=-O2 %run_case %t ok cc %s
#include "union-value.h"

typedef Value SP_GC *Box;
static long finalized;

NOINLINE static Box boxed(long v) {
  Box box = SP_NEW(Value);
  box->kind = PAIR, box->as.pair.a = cell(v), box->as.pair.b = (Ref)box;
  return box;
}

static void finalize(sp_ref box) { finalized += ((Box)box)->as.pair.a->v; }

NOINLINE static sp_ref weak_to_cycle(void) { return sp_weak_new(boxed(0)); }
NOINLINE static void drop_finalized(void) { sp_finalize(boxed(7), finalize); }

int main(void) {
  sp_ref weak = weak_to_cycle();
  Ref key = cell(0);
  sp_ref ephemeron = sp_ephemeron_new(key, boxed(3));
  drop_finalized();
  sp_collect(SP_MINOR);
  busy(20);
  sp_collect(SP_FULL);
  sp_run_finalizers();
  EXPECT(!sp_weak_get(weak) && finalized == 7);
  EXPECT(((Box)sp_ephemeron_value(ephemeron))->as.pair.a->v == 3);
  sp_keep_alive(key);
  return CHECK(!failures);
}
