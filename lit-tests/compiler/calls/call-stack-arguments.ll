; A call with ten integer arguments, some passed on the stack, while a managed pointer is live.
; RUN: %run_ir_case %t 66 %s
declare void @may_collect()

define i64 @many(i64 %x0, i64 %x1, i64 %x2, i64 %x3, i64 %x4, i64 %x5, i64 %x6, i64 %x7, i64 %x8, i64 %x9) noinline gc "statepoint-example" {
  call void @may_collect()
  ret i64 %x9
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %i = call i64 @many(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 2)
  %p = getelementptr i64, ptr addrspace(1) %a, i64 %i
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
