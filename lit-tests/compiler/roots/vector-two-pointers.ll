; A vector of two managed pointers is live across a call.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %v0 = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i32 0
  %v1 = insertelement <2 x ptr addrspace(1)> %v0, ptr addrspace(1) %b, i32 1
  call void @may_collect()
  %p = extractelement <2 x ptr addrspace(1)> %v1, i64 %n
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
