; A two-entry cycle with no calls, in a module that defines a poll function.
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
  %c = icmp eq i64 %n, 1
  br i1 %c, label %left, label %right
left:
  %i = phi i64 [ %n, %entry ], [ %k, %right ]
  %tripled = mul i64 %i, 3
  br label %right
right:
  %k = phi i64 [ 1, %entry ], [ %tripled, %left ]
  %x = load volatile i64, ptr addrspace(1) %a
  %done = icmp ugt i64 %k, %x
  br i1 %done, label %exit, label %left
exit:
  ret i64 %k
}
