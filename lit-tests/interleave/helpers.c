// The threads that share a large compaction take no turns, and change nothing.
// RUN: %cc %s -o %t
// RUN: %in_turns SEEDPOINT_GC_THREADS=4 SEEDPOINT_STATS=1 %t > %t.shared 2>&1
// RUN: %in_turns SEEDPOINT_GC_THREADS=1 SEEDPOINT_STATS=1 %t > %t.alone 2>&1
// RUN: diff %t.shared %t.alone && FileCheck %s < %t.shared
// CHECK: exit: {{.*}} moved={{[1-9].*}} replay=exact
#include "Inputs/trace.h"

static Ref kept;

static void *work(void *who) {
  sp_collect(SP_FULL);
  note((long)who);
  return 0;
}

int main(void) {
  for (long i = 0; i < 1500000; i++) {
    Ref next = cell(i);
    next->next = kept, kept = next;
  }
  together(work);
  return finish();
}
