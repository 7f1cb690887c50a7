; The result of llvm.ptrmask on a managed pointer is live across a call.
; RUN: %run_ir_case %t 65 %s
declare void @may_collect()

declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %tagged = getelementptr i8, ptr addrspace(1) %a, i64 9
  %p = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %tagged, i64 -8)
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
