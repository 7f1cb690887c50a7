// Native code calls the barrier first, then polls while it works, and only then
// stores.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt SEEDPOINT_SYMBOLIZER=0 %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// The polls' collections have made the value old, and it is found all the same.
// CHECK: ERROR: missing barrier: offset 0 of an old 'struct Cell' holds an old

#include "case.h"

SP_NATIVE static void set_next(sp_handle owner, sp_handle value, int work) {
#ifndef FIXED
  sp_remember(sp_handle_get(owner));
#endif
  for (int i = 0; i < work; i++)
    sp_safepoint();
  ((Ref)sp_handle_get(owner))->next = sp_handle_get(value); // STORED
#ifdef FIXED
  sp_remember(sp_handle_get(owner));
#endif
}

int main(void) {
  Ref owner = cell(1);
  sp_handle handle = sp_handle_new(owner);
  busy(30000);
  sp_handle value = sp_handle_new(cell(7));
  set_next(handle, value, 100);
  sp_handle_free(value);
  busy(30000);
  return CHECK(owner->next->v == 7);
}
