; A tagged small integer in a managed pointer is live across a call.
; RUN: %run_ir_case %t 5 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %p = inttoptr i64 5 to ptr addrspace(1)
  call void @may_collect()
  %v = ptrtoint ptr addrspace(1) %p to i64
  ret i64 %v
}
