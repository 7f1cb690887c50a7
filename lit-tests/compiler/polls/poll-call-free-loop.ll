; A loop with no calls and no known bound, in a module that defines a poll function.
; RUN: %run_ir_case %t f3 %s
; The loop itself must poll, and objects must move there.
; RUN: %stress %t 2>&1 | FileCheck %s
; CHECK: exit: {{.*}} polls={{[1-9]}}
declare void @may_collect()

define void @gc.safepoint_poll() {
  call void @may_collect()
  ret void
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %x = load volatile i64, ptr addrspace(1) %a
  %next = mul i64 %i, 3
  %done = icmp ugt i64 %next, %x
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %next
}
