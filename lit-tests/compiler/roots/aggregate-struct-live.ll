; A first-class struct holding a managed pointer is live across a call.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %s0 = insertvalue { ptr addrspace(1), i64 } poison, ptr addrspace(1) %a, 0
  %s1 = insertvalue { ptr addrspace(1), i64 } %s0, i64 %n, 1
  call void @may_collect()
  %p = extractvalue { ptr addrspace(1), i64 } %s1, 0
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
