; One managed pointer live across one call.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
