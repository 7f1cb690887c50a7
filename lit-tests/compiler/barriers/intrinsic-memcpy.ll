; A plain memcpy between two managed objects, followed by a call.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %len = shl i64 %n, 4
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %len, i1 false)
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
