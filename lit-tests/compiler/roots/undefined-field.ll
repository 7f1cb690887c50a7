; The optimiser leaves the unused field of a constant struct undefined. As a
; root it would report whatever stale reference a register held before.
; RUN: %opt -passes=seedpoint -S < %s | FileCheck %s --implicit-check-not=undef \
; RUN:   --implicit-check-not=poison

; CHECK-LABEL: define {{.*}} @nested
; CHECK: gc.statepoint{{.*}}@may_collect
%Holder = type { i64, ptr addrspace(1), [2 x { i64, ptr addrspace(1) }] }

declare void @may_collect()

define ptr addrspace(1) @nested(ptr addrspace(1) %object) {
  %holder = insertvalue %Holder { i64 1, ptr addrspace(1) undef, [2 x { i64, ptr addrspace(1) }] [{ i64, ptr addrspace(1) } { i64 2, ptr addrspace(1) poison }, { i64, ptr addrspace(1) } undef] }, ptr addrspace(1) %object, 1
  call void @may_collect()
  %kept = extractvalue %Holder %holder, 1
  ret ptr addrspace(1) %kept
}
