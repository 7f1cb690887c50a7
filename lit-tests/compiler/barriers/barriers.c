// Which writes get a barrier, and that allocation is inline.
// RUN: seedpoint cc -O2 -I%inputs -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s
#include "case.h"

// CHECK-LABEL: @field(
// CHECK: store ptr addrspace(1) %1, ptr addrspace(1) %0
// CHECK: lshr i64 {{.*}}, 15
// CHECK: call preserve_mostcc void @seedpoint.near.sp_barrier_slow
void field(Ref owner, Ref value) { owner->next = value; }

// Stores that stand together share one branch, and each is still recorded.
// CHECK-LABEL: @link(
// CHECK: store ptr addrspace(1) %1, ptr addrspace(1) %0
// CHECK-NOT: br i1
// CHECK: store ptr addrspace(1) %2, ptr addrspace(1) %1
// CHECK: or i8
// CHECK-COUNT-2: call preserve_mostcc void @seedpoint.near.sp_barrier_slow
void link(Ref first, Ref second, Ref third) {
  first->next = second;
  second->next = third;
}

// CHECK-LABEL: @through_raw_pointer(
// CHECK: sp_barrier_slow
void through_raw_pointer(Ref *slot, Ref value) { *slot = value; }

// CHECK-LABEL: @atomic(
// CHECK: cmpxchg ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2
// CHECK: sp_barrier_slow
int atomic(Ref owner, Ref old, Ref value) {
  return __sync_bool_compare_and_swap(&owner->next, old, value);
}

// CHECK-LABEL: @copy(
// CHECK: llvm.memcpy
// CHECK: call void @sp_barrier_range
void copy(Ref SP_GC *to, Ref SP_GC *from, size_t n) {
  memcpy((void *)to, (void *)from, n * sizeof(Ref));
}

Ref global;

// CHECK-LABEL: @needs_none(
// CHECK-NOT: sp_barrier
void needs_none(Ref owner, Ref value) {
  owner->next = 0;
  owner->v = 1;
  global = value;
}

// The stores fill the object, so it is neither zeroed nor remembered.
// CHECK-LABEL: @fresh(
// CHECK: [[TOP:%.*]] = load i64, ptr @sp_mutator_v1
// CHECK: [[END:%.*]] = add i64 [[TOP]], 24
// CHECK: store i64 [[END]], ptr @sp_mutator_v1
// CHECK-NOT: memset
// CHECK: statepoint{{.*}}sp_alloc_slow
// CHECK-NOT: sp_barrier
Ref fresh(Ref next) {
  Ref c = SP_NEW(struct Cell);
  c->next = next, c->v = 1;
  return c;
}

// CHECK-LABEL: @no_longer_fresh(
// CHECK: memset
// CHECK: sp_poll_slow
// CHECK: sp_barrier_slow
Ref no_longer_fresh(Ref next) {
  Ref c = SP_NEW(struct Cell);
  sp_safepoint();
  c->next = next;
  return c;
}
