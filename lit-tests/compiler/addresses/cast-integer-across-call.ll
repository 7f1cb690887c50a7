; A managed pointer is held as a tagged integer across a call.
; RUN: not seedpoint cc -c %s -o %t 2>&1 | FileCheck %s
; CHECK: error: {{.*}}integer address of a managed object is used after a safepoint
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %bits = ptrtoint ptr addrspace(1) %a to i64
  %tagged = or i64 %bits, 1
  call void @may_collect()
  %clean = and i64 %tagged, -2
  %p = inttoptr i64 %clean to ptr addrspace(1)
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
