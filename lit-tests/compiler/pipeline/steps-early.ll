; What each step of the early phase leaves in the IR.
; RUN: %opt -passes=seedpoint-early -S %s | FileCheck %s

; CHECK: target datalayout = "{{.*}}-ni:1:2:3"
; CHECK: @seedpoint.globals = {{.*}} @root
target triple = "x86_64-unknown-linux-gnu"
@root = global ptr addrspace(1) null
@untyped = global i64 0

; CHECK: declare nonnull ptr addrspace(1) @sp_alloc
declare ptr addrspace(1) @sp_alloc(ptr, i64)
declare i64 @sp_hash(ptr addrspace(1))
declare void @unknown(ptr)
declare ptr @malloc(i64)
declare i32 @personality(...)

; CHECK-LABEL: define void @hand_managed()
; CHECK-NEXT: @seedpoint.opaque.callee
define void @hand_managed() "seedpoint-native" {
  call void @unknown(ptr null)
  ret void
}

; CHECK: define void @naked() #{{[0-9]+}} {
define void @naked() naked {
  unreachable
}

; CHECK-LABEL: @cannot_throw(
; CHECK-NEXT: call i64 @sp_hash
define i64 @cannot_throw(ptr addrspace(1) %p) "seedpoint-native" personality ptr @personality {
  %hash = invoke i64 @sp_hash(ptr addrspace(1) %p) to label %done unwind label %pad
done:
  ret i64 %hash
pad:
  landingpad { ptr, i32 } cleanup
  unreachable
}

; CHECK-LABEL: @retyped(
; CHECK: load atomic ptr addrspace(1), ptr @root
define i64 @retyped() {
  %word = load atomic i64, ptr @root seq_cst, align 8
  %tag = and i64 %word, 7
  ret i64 %tag
}

; CHECK-LABEL: @copy(
; CHECK-NEXT: @seedpoint.opaque.copy
define void @copy(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @lend(
; CHECK-NEXT: @seedpoint.opaque.cast
; CHECK: call void @unknown
; CHECK-NEXT: @seedpoint.opaque.hold
define void @lend(ptr addrspace(1) %p) {
  %raw = addrspacecast ptr addrspace(1) %p to ptr
  call void @unknown(ptr %raw)
  ret void
}

; CHECK-LABEL: @slots(ptr %known)
; CHECK-NEXT: load volatile ptr addrspace(1), ptr @untyped
; CHECK-NEXT: load ptr addrspace(1), ptr @root
define void @slots(ptr noalias dereferenceable(8) %known) {
  %unlisted = load ptr addrspace(1), ptr @untyped
  %listed = load ptr addrspace(1), ptr @root
  call void @unknown(ptr %known)
  ret void
}

; CHECK-LABEL: @loop(
; CHECK-NEXT: @seedpoint.opaque.clobber
; CHECK: head:
; CHECK-NEXT: @seedpoint.opaque.poll
; CHECK: done:
; CHECK-NEXT: @seedpoint.opaque.clobber
; CHECK-NEXT: @malloc
define void @loop(i1 %c) {
  br label %head
head:
  br i1 %c, label %head, label %done
done:
  call ptr @malloc(i64 1)
  ret void
}

; CHECK-LABEL: @recursion(
; CHECK-NEXT: @seedpoint.opaque.clobber
define void @recursion() {
  call void @recursion()
  ret void
}

; CHECK-LABEL: @traced(
; CHECK-NEXT: @llvm.returnaddress
; CHECK-NEXT: @__cyg_profile_func_enter
define void @traced() "instrument-function-entry"="__cyg_profile_func_enter" {
  ret void
}

; CHECK-LABEL: @traced_after_inlining(
; CHECK-NEXT: @seedpoint.opaque.clobber
define void @traced_after_inlining() "instrument-function-entry-inlined"="__cyg_profile_func_enter" {
  ret void
}

; CHECK-LABEL: define linkonce_odr hidden void @inline.llvm.leaf(
define linkonce_odr void @inline() {
  ret void
}
