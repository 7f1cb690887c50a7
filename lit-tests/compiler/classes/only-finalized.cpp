// A run whose collections only find that an anchored object has died is not
// vacuous.
// RUN: seedpoint c++ -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_AT=2:full %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=vacuous
// CHECK: {{^}}ok
#include "case.h"

static void finalize(sp_ref) {}

int main() {
  Ref Object = SP_NEW(Cell);
  sp_anchor(Object);
  sp_finalize(Object, finalize);
  sp_safepoint();
  return CHECK(sp_run_finalizers() == 1);
}
