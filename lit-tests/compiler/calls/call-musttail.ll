; A musttail call passes managed pointers on.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @next(ptr addrspace(1) %x, ptr addrspace(1) %y, i64 %n) noinline gc "statepoint-example" {
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %x
  ret i64 %v
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %v = musttail call i64 @next(ptr addrspace(1) %b, ptr addrspace(1) %a, i64 %n)
  ret i64 %v
}
