; A vector of four managed pointers, wider than a baseline register, is live across a call.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %at = getelementptr i64, ptr addrspace(1) %a, i64 6
  %pair = load <2 x ptr addrspace(1)>, ptr addrspace(1) %at, align 8
  %all = shufflevector <2 x ptr addrspace(1)> %pair, <2 x ptr addrspace(1)> poison, <4 x i32> <i32 0, i32 1, i32 1, i32 0>
  call void @may_collect()
  %p = extractelement <4 x ptr addrspace(1)> %all, i64 %n
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
