// Native code stores a young object into a long-lived one and skips the
// barrier.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt %t 2> %t.report
// RUN: FileCheck %s < %t.report
// RUN: %hunt %t.fixed | diff - %t.plain
//
// CHECK: ERROR: missing barrier: offset 0 of an old 'struct Cell' holds a young
// CHECK-SAME: 'struct Cell' that no barrier recorded
//
// The report says how to find the store.
// RUN: not --crash %hunt $(grep -o 'SEEDPOINT_EXPLAIN=[^ ]*' %t.report) %t \
// RUN:   2>&1 | FileCheck %s --check-prefixes=CHECK,STORE
// STORE-NEXT: stored at #0 attach {{[^ ]*}}:[[@LINE+10]]
//
// Without the verifier it shows later, as a stale pointer.
// RUN: not --crash %hunt SEEDPOINT_VERIFY=0 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LATER
// LATER: ERROR: stale pointer: read at offset 8 of a freed 'struct Cell'

#include "case.h"

SP_NATIVE static void attach(Ref owner, Ref value) {
  owner->next = value; // STORED
#ifdef FIXED
  sp_remember(owner);
#endif
}

int main(void) {
  Ref owner = cell(1);
  busy(300000);
  attach(owner, cell(7));
  Ref other = cell(2);
  return CHECK(owner->next->v + other->v == 9);
}
