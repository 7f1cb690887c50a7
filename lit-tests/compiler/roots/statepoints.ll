; What a statepoint lists, and what is relocated after it.
; RUN: %opt -passes=seedpoint -S %s -o %t.once
; RUN: FileCheck %s < %t.once
; Lowering twice changes nothing, and the two phases together are the whole.
; RUN: %opt -passes=seedpoint -S < %t.once | %opt -passes=verify -S | grep -v '^;' > %t.twice
; RUN: %opt -passes=verify -S < %t.once | grep -v '^;' | sed 's/ *; preds.*//' > %t.same
; RUN: sed 's/ *; preds.*//' %t.twice | diff %t.same -
; RUN: %opt -passes=seedpoint-early,seedpoint-late -S %s | diff %t.once -

declare void @collect()
declare void @leaf() "gc-leaf-function"
declare i64 @strlen(ptr)
declare i64 @pure(i64) memory(none)
declare void @escape(ptr)
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @live(
; CHECK-SAME: gc "seedpoint"
; CHECK: [[POINT:%.*]] = call token {{.*}}statepoint{{.*}} @collect,{{.*}} [ "gc-live"(ptr addrspace(1) %p) ]
; CHECK-NEXT: [[NEW:%.*]] = call {{.*}}gc.relocate.p1(token [[POINT]], i32 0, i32 0)
; CHECK-NEXT: ret ptr addrspace(1) [[NEW]]
define internal ptr addrspace(1) @live(ptr addrspace(1) %p, ptr addrspace(1) %dead) {
  call void @collect()
  ret ptr addrspace(1) %p
}

; CHECK-LABEL: @derived(
; CHECK: "gc-live"(ptr addrspace(1) %p, ptr addrspace(1) %at)
; CHECK: [[NEW:%.*]] = call {{.*}}gc.relocate.p1(token {{.*}}, i32 0, i32 1)
; CHECK: load i64, ptr addrspace(1) [[NEW]]
define internal i64 @derived(ptr addrspace(1) %p, i64 %i) {
  %at = getelementptr i64, ptr addrspace(1) %p, i64 %i
  call void @collect()
  %v = load i64, ptr addrspace(1) %at
  ret i64 %v
}

; A field's address is cheaper to recompute than to relocate.
; CHECK-LABEL: @field(
; CHECK: "gc-live"(ptr addrspace(1) %p) ]
; CHECK-NEXT: [[NEW:%.*]] = call {{.*}}gc.relocate
; CHECK-NEXT: getelementptr i8, ptr addrspace(1) [[NEW]], i64 16
define internal i64 @field(ptr addrspace(1) %p) {
  %at = getelementptr i64, ptr addrspace(1) %p, i64 2
  call void @collect()
  %v = load i64, ptr addrspace(1) %at
  ret i64 %v
}

; CHECK-LABEL: @tagged(
; CHECK: [ "deopt"(i32 0, ptr addrspace(2) %v), "gc-live"(ptr addrspace(2) %v) ]
define internal ptr addrspace(2) @tagged(ptr addrspace(2) %v) {
  call void @collect()
  ret ptr addrspace(2) %v
}

define internal void @cannot_collect() {
  call void @leaf()
  ret void
}

; A callee that touches no memory may still poll.
; CHECK-LABEL: @leaves(
; CHECK-NEXT: call void @leaf()
; CHECK-NEXT: call i64 @strlen(
; CHECK-NEXT: call void @cannot_collect()
; CHECK: statepoint{{.*}} @pure,
define internal void @leaves(ptr %text) {
  call void @leaf()
  call i64 @strlen(ptr %text)
  call void @cannot_collect()
  call i64 @pure(i64 0)
  ret void
}

; CHECK-LABEL: @stack_slot(
; CHECK: %roots = alloca [16 x i8]
; CHECK: llvm.memset{{.*}}, i8 0, i64 8
; CHECK: @escape,{{.*}} [ "deopt"(i32 6, ptr %roots
define internal void @stack_slot() {
  %pair = alloca { i64, ptr addrspace(1) }
  call void @escape(ptr %pair)
  ret void
}

; CHECK-LABEL: @across_invoke(
; CHECK: store ptr addrspace(1) %p, ptr %p.home
; CHECK: invoke token {{.*}} @collect,{{.*}} [ "deopt"(i32 2, ptr %p.home
; CHECK: landingpad { ptr, i32 }
; CHECK: load ptr addrspace(1), ptr %p.home
define internal ptr addrspace(1) @across_invoke(ptr addrspace(1) %p) personality ptr @__gxx_personality_v0 {
  invoke void @collect() to label %fine unwind label %caught
fine:
  ret ptr addrspace(1) null
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  ret ptr addrspace(1) %p
}

; CHECK-LABEL: @sibling(
; CHECK-NOT: statepoint
; CHECK: tail call void %{{.*}} @collect)
define internal void @sibling() {
  tail call void @collect()
  ret void
}

; CHECK-LABEL: @native(
; CHECK-NOT: statepoint
; CHECK: call void @collect()
; CHECK-NOT: statepoint
; CHECK: ret ptr addrspace(1) %p
define ptr addrspace(1) @native(ptr addrspace(1) %p) "seedpoint-native" {
  call void @collect()
  ret ptr addrspace(1) %p
}
