; A managed pointer is cast to a raw pointer that is used after a call.
; RUN: not seedpoint cc -c %s -o %t 2>&1 | FileCheck %s
; CHECK: error: {{.*}}raw pointer into a managed object is used after a safepoint
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %raw = addrspacecast ptr addrspace(1) %a to ptr
  call void @may_collect()
  %v = load i64, ptr %raw
  ret i64 %v
}
