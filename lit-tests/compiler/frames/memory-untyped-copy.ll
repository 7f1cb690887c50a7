; A reference is copied from one alloca of bytes to another.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %from = alloca [16 x i8], align 8
  %to = alloca [16 x i8], align 8
  store ptr addrspace(1) %b, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  call void @may_collect()
  %p = load ptr addrspace(1), ptr %to
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
