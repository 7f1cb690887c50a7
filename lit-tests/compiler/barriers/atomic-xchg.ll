; The result of an atomic exchange of managed pointers is live across a call.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %at = getelementptr i64, ptr addrspace(1) %a, i64 7
  %p = atomicrmw xchg ptr addrspace(1) %at, ptr addrspace(1) %a seq_cst
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
