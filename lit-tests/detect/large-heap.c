// On a heap too large to move or check at every collection, a window that opens
// once, late, still gets a full collection and a check.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: not --crash %hunt SEEDPOINT_SYMBOLIZER=0 %t stale 2>&1 | FileCheck %s --check-prefix=STALE
// RUN: not --crash %hunt SEEDPOINT_SYMBOLIZER=0 %t 2>&1 | FileCheck %s --check-prefix=BARRIER
// STALE:   stale pointer: read at offset 8 of a moved 'struct Cell'
// BARRIER: missing barrier: offset 0 of an old 'struct Cell'
//
// A repeat in one context is checked only if that is asked for.
// RUN: env SEEDPOINT_AT=$(seq -s, 100001 100090) SEEDPOINT_VERIFY=1 %t repeat quietly
// RUN: not --crash env SEEDPOINT_AT=$(seq -s, 100001 100090) SEEDPOINT_VERIFY=all \
// RUN:   SEEDPOINT_SYMBOLIZER=0 %t repeat quietly 2>&1 | FileCheck %s --check-prefix=BARRIER

#include "case.h"

SP_NATIVE NOINLINE static long read_late(Ref old) {
  SP_NEW(struct Cell);
  return old->v;
}

SP_NATIVE NOINLINE static void store(Ref holder, Ref value) {
  holder->next = value;
}

NOINLINE static void store_once_in_a_loop(Ref holder) {
#pragma clang loop unroll(disable)
  for (int visit = 0; visit < 90; visit++) {
    Ref value = cell(visit);
    store(holder, visit == 80 ? value : 0);
  }
}

int main(int argc, char **argv) {
  (void)argv;
  Ref list = 0;
  for (long i = 0; i < 100000; i++) {
    Ref head = cell(i);
    head->next = list;
    list = head;
  }
  if (argc > 2) {
    sp_collect(SP_FULL);
    Ref rest = list->next;
    store_once_in_a_loop(list);
    return rest->v != 99998;
  }
  busy(100000);
  if (argc > 1)
    return read_late(list) != list->v;
  store(list, cell(1));
  return cell(2)->v != list->v;
}
