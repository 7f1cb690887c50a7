; A callee stores a reference in its caller's alloca of bytes.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define void @fill(ptr %out, ptr addrspace(1) %p) noinline {
  store ptr addrspace(1) %p, ptr %out
  ret void
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %out = alloca [8 x i8], align 8
  call void @fill(ptr %out, ptr addrspace(1) %b)
  call void @may_collect()
  %p = load ptr addrspace(1), ptr %out
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
