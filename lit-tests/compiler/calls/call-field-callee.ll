; The callee is the second field of a struct result.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @first(ptr addrspace(1) %p) noinline {
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}

define { ptr addrspace(1), ptr } @closure(ptr addrspace(1) %p, i64 %n) noinline {
  %code = getelementptr i8, ptr @first, i64 %n
  %s0 = insertvalue { ptr addrspace(1), ptr } poison, ptr addrspace(1) %p, 0
  %s1 = insertvalue { ptr addrspace(1), ptr } %s0, ptr %code, 1
  ret { ptr addrspace(1), ptr } %s1
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %zero = sub i64 %n, 1
  %s = call { ptr addrspace(1), ptr } @closure(ptr addrspace(1) %b, i64 %zero)
  %p = extractvalue { ptr addrspace(1), ptr } %s, 0
  %f = extractvalue { ptr addrspace(1), ptr } %s, 1
  %v = call i64 %f(ptr addrspace(1) %p)
  call void @may_collect()
  ret i64 %v
}
