// Runs fork from a heap that the warm-up has filled and aged.
//
// RUN: %fresh && seedpoint cc -g -O2 -I %inputs %s -o program
// RUN: seedpoint sweep --count 4 --fork-point --json r.json -- ./program \
// RUN:   | FileCheck %s
// RUN: %runs replay r.json | grep -c same | grep -x 4
// CHECK:      4 runs: 4 pass
// CHECK-NEXT: {{^ *[0-9]{3} }}safepoints, {{.*}}, {{[1-9][0-9,]*}} objects moved
//
// RUN: seedpoint shrink --seed 1 --fork-point -- ./program buggy \
// RUN:   | FileCheck %s --check-prefix=OLD
// OLD: moved at #0 sum warm-heap.c:[[@LINE+6]]
// OLD: replay: SEEDPOINT_AT={{[0-9]+}}:full {{.*}} SEEDPOINT_FORK_POINT=1

#include "case.h"

SP_NATIVE static long sum(Ref old) {
  Ref fresh = SP_NEW(struct Cell);
  return old->v + fresh->v;
}

int main(int argc, char **argv) {
  (void)argv;
  Ref old = cell(3);
  for (int i = 0; i < 4; i++)
    sp_collect(SP_FULL);
  busy(1000);
  sp_fork_point();
  busy(50);
  return CHECK((argc > 1 ? sum(old) : old->v) == 3);
}
