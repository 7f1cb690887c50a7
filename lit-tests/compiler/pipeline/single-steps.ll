; Each step runs alone, and does its own work and no other's.
; RUN: %opt -passes=seedpoint-polls -S %s | FileCheck %s --check-prefix=POLLS --implicit-check-not=sp_barrier --implicit-check-not=gc.statepoint
; RUN: %opt -passes=seedpoint-barriers -S %s | FileCheck %s --check-prefix=BARRIERS --implicit-check-not=sp_safepoint --implicit-check-not=gc.statepoint
; RUN: %opt -passes=seedpoint-statepoints -S %s | FileCheck %s --check-prefix=STATEPOINTS --implicit-check-not=sp_safepoint --implicit-check-not=sp_barrier
; Together they satisfy the checker.
; RUN: %opt -passes=seedpoint-polls,seedpoint-barriers,seedpoint-statepoints,seedpoint-verify -disable-output %s

; POLLS: head:
; POLLS: call void @sp_safepoint()
; BARRIERS: store ptr addrspace(1) %b, ptr addrspace(1) %a
; BARRIERS: call {{.*}}sp_barrier_slow
; STATEPOINTS: @llvm.experimental.gc.statepoint{{.*}}@sp_library_function
; STATEPOINTS: gc.relocate

; A name that is not in the runtime's table is an ordinary function.
declare void @sp_library_function()

define void @link(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr %flag) {
  call void @sp_library_function()
  br label %head
head:
  store ptr addrspace(1) %b, ptr addrspace(1) %a
  %again = load volatile i1, ptr %flag
  br i1 %again, label %head, label %done
done:
  ret void
}
