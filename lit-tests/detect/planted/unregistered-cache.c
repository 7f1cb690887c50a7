// A cache in malloc'd memory holds a reference that the collector was never
// told about.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// CHECK: ERROR: stale pointer: read at offset 8 of a moved 'struct Cell'
// CHECK-NEXT: used at #0 cache_value {{[^ ]*}}:[[@LINE+13]]
// CHECK-NEXT: moved at #0 cell {{.*}}(full collection, safepoint

#include "case.h"

static Ref *cache;
SP_NATIVE static void cache_put(Ref value) {
  cache = calloc(1, sizeof(Ref));
#ifdef FIXED
  sp_root_add(cache, 1);
#endif
  *cache = value;
}
SP_NATIVE static long cache_value(void) { return (*cache)->v; } // USED

int main(void) {
  busy(300000);
  Ref answer = cell(42);
  cache_put(answer);
  Ref other = cell(1);
  return CHECK(cache_value() + other->v + answer->v == 85);
}
