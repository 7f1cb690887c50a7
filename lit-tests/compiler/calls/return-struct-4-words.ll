; A call returns a struct of 4 integers by value while a managed pointer is live.
; RUN: %run_ir_case %t 65 %s
declare void @may_collect()

%wide = type { i64, i64, i64, i64 }

define %wide @make(i64 %x) noinline gc "statepoint-example" {
  call void @may_collect()
  %s = insertvalue %wide zeroinitializer, i64 %x, 3
  ret %wide %s
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %s = call %wide @make(i64 %n)
  %i = extractvalue %wide %s, 3
  %p = getelementptr i64, ptr addrspace(1) %a, i64 %i
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
