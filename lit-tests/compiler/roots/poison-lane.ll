; A shuffle leaves one lane poison. Code generation drops that lane's spill, so
; as a root it would report whatever stale reference the slot held before.
; RUN: %opt -passes=seedpoint -S %s | FileCheck %s

; CHECK-LABEL: define {{.*}} @one_lane
; CHECK-NOT: i32 poison
; CHECK: gc.statepoint{{.*}}@may_collect
declare void @may_collect()

define <2 x ptr addrspace(1)> @one_lane(<2 x ptr addrspace(1)> %both) {
  %one = shufflevector <2 x ptr addrspace(1)> %both, <2 x ptr addrspace(1)> poison, <2 x i32> <i32 1, i32 poison>
  call void @may_collect()
  ret <2 x ptr addrspace(1)> %one
}
