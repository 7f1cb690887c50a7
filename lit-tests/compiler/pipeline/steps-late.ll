; What each step of the late phase leaves in the IR. Its input is as the
; optimiser may leave it, so every function has had the early phase.
; RUN: %opt -passes=seedpoint-late -S %s | FileCheck %s --implicit-check-not=seedpoint.opaque --implicit-check-not=-ni:

; CHECK: @llvm.global_ctors = {{.*}}@seedpoint.image
target triple = "x86_64-unknown-linux-gnu"
@self = global ptr @hand_managed

declare ptr @sp_raw(ptr addrspace(1))
declare ptr @seedpoint.opaque.callee.p0.p0(ptr) "gc-leaf-function"
declare ptr @seedpoint.opaque.cast.p1.p0(ptr addrspace(1)) "gc-leaf-function"
declare void @sp_safepoint()
declare void @sp_collect(i32)
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @promised() "gc-leaf-function" "seedpoint-promised"

; CHECK-LABEL: define internal ptr @hand_managed(
; CHECK: call void @sp_collect
; CHECK: addrspacecast
define internal ptr @hand_managed(ptr addrspace(1) %p) #0 "seedpoint-native" {
  %callee = call ptr @seedpoint.opaque.callee.p0.p0(ptr @sp_collect)
  call void %callee(i32 1)
  %raw = call ptr @sp_raw(ptr addrspace(1) %p)
  ret ptr %raw
}

; CHECK-LABEL: define internal i64 @through_reference(
; CHECK: [[MOVED:%.*]] = call {{.*}}gc.relocate
; CHECK: load i64, ptr addrspace(1) [[MOVED]]
define internal i64 @through_reference(ptr addrspace(1) %p) #0 {
  %raw = call ptr @seedpoint.opaque.cast.p1.p0(ptr addrspace(1) %p)
  call void @sp_collect(i32 1)
  %value = load i64, ptr %raw
  ret i64 %value
}

; CHECK-LABEL: define internal void @late_alloca(
; CHECK: alloca i64
; CHECK: load volatile i32, ptr {{.*}}@sp_mutator
; CHECK: statepoint{{.*}}sp_poll_slow
define internal void @late_alloca() #0 {
  call void @sp_safepoint()
  %slot = alloca i64
  store volatile i64 0, ptr %slot
  ret void
}

; CHECK-LABEL: define internal ptr addrspace(1) @by_value(
; CHECK: %roots = alloca
define internal ptr addrspace(1) @by_value(ptr byval({ ptr addrspace(1) }) %s) #0 {
  call void @sp_collect(i32 1)
  %p = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %p
}

; CHECK-LABEL: define internal void @stores(ptr addrspace(1) %p)
; CHECK: sp_barrier_slow
; CHECK: sp_barrier_range
define internal void @stores(ptr addrspace(1) noalias %p) #0 {
  store ptr addrspace(1) %p, ptr addrspace(1) %p
  call void asm "", "=*m"(ptr addrspace(1) elementtype(ptr addrspace(1)) %p)
  ret void
}

; CHECK-LABEL: define internal void @calls_leaves(
; CHECK-NEXT: call void @stores(
define internal void @calls_leaves(ptr addrspace(1) %p) #0 {
  call void @stores(ptr addrspace(1) %p)
  ret void
}

; CHECK-LABEL: define internal void @trusts(
; CHECK-NEXT: @llvm.experimental.stackmap
define internal void @trusts() #0 {
  call void @promised()
  ret void
}

; CHECK-LABEL: define internal void @sorts(
; CHECK: @sp_qsort
define internal void @sorts(ptr %array) #0 {
  call void @qsort(ptr %array, i64 2, i64 8, ptr null)
  ret void
}

; CHECK-LABEL: define internal void @jumps(
; CHECK: call i32 @_setjmp
; CHECK: statepoint{{.*}}sp_poll_slow
define internal void @jumps(ptr %buffer) #0 {
  call i32 @_setjmp(ptr %buffer)
  ret void
}

; CHECK-LABEL: define internal void @traced(
; CHECK: @__cyg_profile_func_enter
define internal void @traced() #0 "instrument-function-entry-inlined"="__cyg_profile_func_enter" {
  ret void
}

; CHECK-LABEL: define internal void @races(
; CHECK: store atomic i32 0, ptr %
; CHECK: invoke token {{.*}}@sp_collect
define internal void @races(ptr addrspace(1) %p) #0 sanitize_thread {
  store atomic i32 0, ptr addrspace(1) %p seq_cst, align 4
  call void @sp_collect(i32 1)
  ret void
}

; CHECK: define dso_local void @inline({{.*}} comdat($inline.seedpoint)
; CHECK: @sp_mutator
$inline = comdat any
define linkonce_odr dso_local void @inline(ptr addrspace(1) %p) #0 comdat {
  ret void
}

attributes #0 = { "seedpoint-prepared" }
