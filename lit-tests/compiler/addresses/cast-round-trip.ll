; A managed pointer is cast to a raw pointer, offset, cast back, and is live across a call.
; RUN: %run_ir_case %t 65 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %raw = addrspacecast ptr addrspace(1) %a to ptr
  %field = getelementptr i64, ptr %raw, i64 %n
  %p = addrspacecast ptr %field to ptr addrspace(1)
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
