// A native helper keeps its argument in a local while it allocates. It runs
// once.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// CHECK: ERROR: stale pointer: read at offset 8 of a freed 'struct Cell'
// CHECK-NEXT: used at #0 prepend {{[^ ]*}}:[[@LINE+14]]
// CHECK-NEXT: moved at #0 prepend {{[^ ]*}}:[[@LINE+8]] {{.*}}(full collection, safepoint

#include "case.h"

SP_NATIVE static Ref prepend(Ref tail, long v) {
#ifdef FIXED
  sp_handle kept = sp_handle_new(tail);
#endif
  Ref head = SP_NEW(struct Cell); // MOVED
#ifdef FIXED
  tail = sp_handle_get(kept);
  sp_handle_free(kept);
#endif
  head->v = v + tail->v; // USED
  head->next = tail;
  sp_remember(head);
  return head;
}

int main(void) {
  busy(300000);
  Ref list = prepend(cell(20), 2);
  busy(1000);
  return CHECK(list->v == 22 && list->next->v == 20);
}
