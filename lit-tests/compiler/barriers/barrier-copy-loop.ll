; A loop that copies managed pointers between two objects, one store at a time.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %count = add i64 %n, 1
  %from = getelementptr i64, ptr addrspace(1) %a, i64 6
  %to = getelementptr i64, ptr addrspace(1) %b, i64 6
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %src = getelementptr ptr addrspace(1), ptr addrspace(1) %from, i64 %i
  %dst = getelementptr ptr addrspace(1), ptr addrspace(1) %to, i64 %i
  %x = load ptr addrspace(1), ptr addrspace(1) %src
  store ptr addrspace(1) %x, ptr addrspace(1) %dst
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  call void @may_collect()
  %p = load ptr addrspace(1), ptr addrspace(1) %to
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
