; A C library function calls back into code that collects, while a managed pointer is live.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

declare void @qsort(ptr, i64, i64, ptr)

define i32 @compare(ptr %x, ptr %y) gc "statepoint-example" {
  call void @may_collect()
  ret i32 0
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %keys = alloca [2 x i64]
  store [2 x i64] [i64 2, i64 1], ptr %keys
  call void @qsort(ptr %keys, i64 2, i64 8, ptr @compare)
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
