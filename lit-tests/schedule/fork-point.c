// A replay of a --fork-point run counts from the fork point, and needs no sweep.
//
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// DEFINE: %{run} = env SEEDPOINT_SEED=1 SEEDPOINT_TRACE=1 SEEDPOINT_INPUT='a b.js'
// RUN: %{run} SEEDPOINT_FORK_POINT=1 SEEDPOINT_PROTECT=1 SEEDPOINT_VERIFY=1 %t 2>&1 | FileCheck %s
// CHECK:      start: seed=1
// CHECK-NEXT: input=a b.js
// CHECK-NEXT: safepoint=28 moved={{[1-9]}}
// CHECK-NEXT: exit: seed=1 safepoints=30 polls=1 scheduled=1 pressure=0
//
// RUN: %{run} %t 2>&1 | FileCheck %s --check-prefix=WHOLE
// WHOLE: input=none
// WHOLE: exit: seed=1 safepoints=200031
//
// RUN: %{run} SEEDPOINT_FORK_POINT=1 %t early 2>&1 | FileCheck %s --check-prefix=NEVER
// NEVER: vacuous, and shows nothing: the program never called sp_fork_point

#include "case.h"

int main(int argc, char **argv) {
  (void)argv;
  Ref warm = cell(3);
  busy(200000);
  if (argc > 1)
    return 0;
  const char *input = sp_fork_point();
  fprintf(stderr, "input=%s\n", input ? input : "none");
  busy(29);
  return warm->v != 3;
}
