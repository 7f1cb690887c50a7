; A vector of pointers far outside their objects is live across a call.
; RUN: %run_ir_case %t c9 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %offsets = insertelement <2 x i64> <i64 4096, i64 4096>, i64 %n, i32 0
  %spread = getelementptr i8, ptr addrspace(1) %b, <2 x i64> %offsets
  %mixed = insertelement <2 x ptr addrspace(1)> %spread, ptr addrspace(1) %a, i32 0
  call void @may_collect()
  %p = extractelement <2 x ptr addrspace(1)> %mixed, i64 %n
  %q = getelementptr i8, ptr addrspace(1) %p, i64 -4088
  %v = load i64, ptr addrspace(1) %q
  ret i64 %v
}
