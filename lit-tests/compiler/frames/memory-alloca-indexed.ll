; Managed pointers sit in a stack array that is read with a variable index after a call.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %arr = alloca [2 x ptr addrspace(1)]
  store ptr addrspace(1) %a, ptr %arr
  %hi = getelementptr ptr addrspace(1), ptr %arr, i64 1
  store ptr addrspace(1) %b, ptr %hi
  call void @may_collect()
  %at = getelementptr ptr addrspace(1), ptr %arr, i64 %n
  %p = load ptr addrspace(1), ptr %at
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
