; A void variadic call passing a double, right after a call that returned zero.
; RUN: %run_ir_case %t 66 %s
declare void @log_varargs(i32, ...)

@logged = external global i64

define i64 @nothing() noinline gc "statepoint-example" {
  ret i64 0
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %zero = call i64 @nothing()
  call void (i32, ...) @log_varargs(i32 1, double 2.0)
  %x = load i64, ptr @logged
  %y = load i64, ptr addrspace(1) %a
  %v = add i64 %x, %y
  ret i64 %v
}
