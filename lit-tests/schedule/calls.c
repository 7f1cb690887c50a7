// Each point at which another thread could collect is a safepoint, and a
// collection there keeps the call's arguments and result.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -lm -o %t
// RUN: %stress SEEDPOINT_TRACE=1 %t 2>&1 | FileCheck %s
// CHECK:      gc: {{.*}} safepoint=2 moved=1
// CHECK-NEXT: foreign 1.5 2.5
// CHECK-NEXT: gc: {{.*}} safepoint=3
// CHECK-NEXT: blocking
// CHECK-NEXT: gc: {{.*}} safepoint=4
// CHECK-NEXT: gc: {{.*}} safepoint=5
// CHECK-NEXT: callback
// CHECK-NEXT: gc: {{.*}} safepoint=6
// CHECK-NEXT: returned
// CHECK-NEXT: gc: {{.*}} safepoint=7
// CHECK-NEXT: inhibited
// CHECK-NEXT: exit: {{.*}} safepoints=7 polls=6 scheduled=7
//
// A run that only counts gives the same numbers.
// RUN: env SEEDPOINT_STATS=1 %t 2>&1 | grep 'safepoints=7 polls=6 scheduled=0'

#include "case.h"

SP_NATIVE static void *say(void *text) {
  fputs(text, stderr);
  return text;
}

NOINLINE static void callback(void) { fputs("callback\n", stderr); }

SP_NATIVE static void *call_back(void *function) {
  ((void (*)(void))function)();
  return say("returned\n");
}

int main(int argc, char **argv) {
  (void)argv;
  Ref kept = cell(7);
  fprintf(stderr, "foreign %.1f %.1f\n", argc + 0.5, argc + 1.5);
  sp_blocking(say, "blocking\n");
  sp_blocking(call_back, callback);
  sp_run_finalizers();
  sp_inhibit_begin();
  fputs("inhibited\n", stderr);
  sp_inhibit_end();
  return kept->v != 7;
}
