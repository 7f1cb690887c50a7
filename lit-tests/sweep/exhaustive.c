// An exhaustive sweep finds a bug that one visit of a hot site has.
//
// RUN: %fresh && seedpoint cc -g -O2 -I %inputs %s -o program
// RUN: sweep() { seedpoint sweep --policy exhaustive --count 8 "$@"; }
// RUN: sweep -- ./program none 2>&1 | FileCheck %s --check-prefix=CLEAN
// CLEAN:      seedpoint: exhaustive: [[ALL:[0-9,]+]] safepoints shared by 8 runs, {{.*}} s a run
// CLEAN:      8 runs: 8 pass
// CLEAN:      EXHAUSTIVE: each of the [[ALL]] safepoints had a full collection
// CLEAN-NEXT: proved, for this input: no stale pointer is used, and no store between two of them lacks its barrier
// CLEAN-NOT:  {{.}}
//
// RUN: { sweep -- ./program stale || [ $? = 1 ]; } | tee out | FileCheck %s --check-prefix=STALE
// STALE:     FAIL: stale pointer at step
// STALE:     seedpoint shrink --seed S --policy exhaustive --seeds 1-8,
// STALE-NOT: EXHAUSTIVE
// RUN: seedpoint shrink --policy exhaustive --count 8 --seed $(sed -n 's/^  seeds* \([0-9]*\).*/\1/p' out) \
// RUN:   -- ./program stale | grep 'shrunk from .* to 1 in'
//
// The next visit overwrites the slot, and the one before had a barrier.
// RUN: { sweep -- ./program barrier || [ $? = 1 ]; } | grep 'FAIL: missing barrier'
//
// Without a detector, less is claimed.
// RUN: sweep --no-verify -- ./program none | grep 'not proved: write barriers'
//
// Threads take turns, so every run meets the same safepoints.
// RUN: sweep -- ./program threads | grep -A1 'proved, for this input and one order' | grep 'not proved: other orders'

#include "case.h"
#include <pthread.h>

enum { Visits = 1500, Faulty = 1234 };
static const char *fault;

SP_NATIVE static long step(sp_handle table, sp_handle spare, long i) {
  Ref old = sp_handle_get(table);
  Ref fresh = SP_NEW(struct Cell);
  if (i != Faulty || strcmp(fault, "stale") != 0)
    old = sp_handle_get(table);
  old->next = sp_handle_get(spare);
  if (i != Faulty || strcmp(fault, "barrier") != 0)
    sp_remember(old);
  sp_handle_set(spare, fresh);
  return old->v;
}

static void *work(void *result) {
  sp_handle table = sp_handle_new(cell(1)), spare = sp_handle_new(cell(2));
  for (long i = 0; i < Visits; i++)
    *(long *)result += step(table, spare, i);
  return 0;
}

int main(int argc, char **argv) {
  fault = argv[argc - 1];
  long ours = 0, theirs = Visits;
  pthread_t other;
  int threaded = !strcmp(fault, "threads");
  if (threaded)
    pthread_create(&other, 0, work, &theirs);
  work(&ours);
  if (threaded)
    pthread_join(other, 0);
  return CHECK(ours == Visits && theirs == Visits << threaded);
}
