// A real safepoint collects, declines, or is skipped and takes no number.
//
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_TRACE=1 %t 2>&1 | FileCheck %s
// CHECK:      [seedpoint] start: seed=1 rate=0.05 policy=uniform
// CHECK-NEXT: [seedpoint] gc: kind=minor cause=schedule safepoint=28 moved={{[1-9]}}
// CHECK-NEXT: safepoint=31 moved
// CHECK-NEXT: safepoint=51 moved
// CHECK-NEXT: safepoint=90 moved
// CHECK-NEXT: safepoint=92 moved
// CHECK-NEXT: [seedpoint] gc: kind=full cause=explicit safepoint=102 moved=1
// CHECK-NEXT: [seedpoint] exit: seed=1 safepoints=102 polls=1 scheduled=5 pressure=0 minors=5 moved={{[1-9][0-9]*}} fingerprint={{[0-9a-f]{16} }}explicit=1 fulls=1 sites_compiled={{[3-9]}} sites_reached=2 sites_collected=1
// CHECK-NOT:  seedpoint
//
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=100%% %t 2>&1 | FileCheck %s --check-prefix=ALL
// ALL: start: seed=1 rate=1 policy=uniform
// ALL: safepoints=102 polls=1 scheduled=102
//
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=0 %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE:      safepoints=102 polls=1 scheduled=0
// NONE-NEXT: this run was vacuous, and shows nothing: no collection was scheduled
//
// Each cell takes 24 bytes.
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 SEEDPOINT_PACE=960 SEEDPOINT_TRACE=1 %t \
// RUN:   2>&1 | FileCheck %s --check-prefix=PACE
// PACE:      start: {{.*}} pace=960
// PACE-NEXT: cause=schedule safepoint=41 moved
// PACE-NEXT: cause=schedule safepoint=81 moved
// PACE:      safepoints=102 polls=1 scheduled=2
//
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_AT=102:full,2:keep,3:promote,4:break SEEDPOINT_TRACE=1 %t \
// RUN:   2>&1 | FileCheck %s --check-prefix=AT
// AT:      start: seed=none policy=explicit
// AT-NEXT: kind=minor cause=schedule safepoint=2 moved=1 survivors=keep
// AT-NEXT: kind=minor cause=schedule safepoint=3 moved={{[12]}} survivors=promote
// AT-NEXT: warning: no debugger to stop in at safepoint 4
// AT-NEXT: kind=minor cause=schedule safepoint=4
// AT-NEXT: kind=full cause=schedule safepoint=102 moved=1
//
// RUN: env SEEDPOINT_AT=1 %t 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: vacuous, and shows nothing: no scheduled collection moved or freed anything

#include "case.h"
#include <errno.h>

int main(int argc, char **argv) {
  (void)argv;
  errno = EDOM;
  Ref kept = cell(7);
  sp_inhibit_begin();
  cell(8);
  sp_safepoint();
  sp_inhibit_end();
  busy(100);
  sp_safepoint();
  sp_collect(SP_FULL);
  if (argc > 1)
    kept = SP_NEW(struct Cell);
  return kept->v != 7 || errno != EDOM;
}
