; A narrow argument with signext on both the callee and the call.
; RUN: %run_ir_case %t ffffffffffffffff %s
define i32 @widen(i8 signext %x) noinline gc "statepoint-example" {
  %r = sext i8 %x to i32
  ret i32 %r
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %wide = add i64 %n, 254
  %byte = trunc i64 %wide to i8
  %r = call i32 @widen(i8 signext %byte)
  %v = sext i32 %r to i64
  ret i64 %v
}
