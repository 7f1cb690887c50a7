; Only the callee says that its narrow argument is extended.
; RUN: %run_ir_case %t ffffffffffffffff %s
declare void @may_collect()

define i32 @widen(i8 signext %x) noinline {
  call void @may_collect()
  %r = sext i8 %x to i32
  ret i32 %r
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %wide = add i64 %n, 254
  %byte = trunc i64 %wide to i8
  %r = call i32 @widen(i8 %byte)
  %v = sext i32 %r to i64
  ret i64 %v
}
