; A stack object is cast to the managed address space and is live across a call.
; RUN: %run_ir_case %t 7 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %obj = alloca i64
  store i64 7, ptr %obj
  %p = addrspacecast ptr %obj to ptr addrspace(1)
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
