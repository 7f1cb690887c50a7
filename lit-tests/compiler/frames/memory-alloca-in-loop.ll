; Each trip of a loop makes a new alloca, and all stay live.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %previous = phi ptr [ null, %entry ], [ %slot, %loop ]
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %b, %loop ]
  %slot = alloca ptr addrspace(1)
  store volatile ptr addrspace(1) %p, ptr %slot
  call void @may_collect()
  %next = add i64 %i, 1
  %done = icmp eq i64 %i, %n
  br i1 %done, label %exit, label %loop
exit:
  %q = load volatile ptr addrspace(1), ptr %previous
  %v = load i64, ptr addrspace(1) %q
  ret i64 %v
}
