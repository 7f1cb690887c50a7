; An alloca made directly in the managed address space is live across a call.
; RUN: not seedpoint cc -c %s -o %t 2>&1 | FileCheck %s
; CHECK: error: {{.*}}an alloca is in the managed address space
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %p = alloca i64, addrspace(1)
  store i64 7, ptr addrspace(1) %p
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
