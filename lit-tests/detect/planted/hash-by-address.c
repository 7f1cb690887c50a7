// A table is keyed by address. Nothing faults: only the output is wrong.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: FileCheck %s --check-prefix=SAME < %t.plain
// RUN: %hunt %t | FileCheck %s
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_POLICY=guided SEEDPOINT_PROTECT=0 %t \
// RUN:   | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// SAME: found: yes 4
// CHECK: found: no 4

#include "case.h"

SP_NATIVE static uint64_t key_of(Ref object) {
#ifdef FIXED
  return sp_hash(object);
#else
  return (uintptr_t)sp_raw(object);
#endif
}

int main(void) {
  busy(300000);
  Ref object = cell(3);
  uint64_t stored = key_of(object);
  Ref other = cell(4);
  printf("found: %s %ld\n", stored == key_of(object) ? "yes" : "no", other->v);
  return 0;
}
