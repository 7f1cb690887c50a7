; A select of two derived pointers that lie outside their objects, live across a call.
; RUN: %run_ir_case %t 65 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %pa = getelementptr i8, ptr addrspace(1) %a, i64 4096
  %pb = getelementptr i8, ptr addrspace(1) %b, i64 4096
  %c = icmp eq i64 %n, 1
  %p = select i1 %c, ptr addrspace(1) %pa, ptr addrspace(1) %pb
  call void @may_collect()
  %q = getelementptr i8, ptr addrspace(1) %p, i64 -4088
  %v = load i64, ptr addrspace(1) %q
  ret i64 %v
}
