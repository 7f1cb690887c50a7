; The pair that a compare-and-swap returns is live across a call.
; RUN: %run_ir_case %t c9 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %at = getelementptr i64, ptr addrspace(1) %a, i64 7
  %pair = cmpxchg ptr addrspace(1) %at, ptr addrspace(1) %b, ptr addrspace(1) %a seq_cst seq_cst
  call void @may_collect()
  %p = extractvalue { ptr addrspace(1), i1 } %pair, 0
  %swapped = extractvalue { ptr addrspace(1), i1 } %pair, 1
  %v = load i64, ptr addrspace(1) %p
  %one = zext i1 %swapped to i64
  %sum = add i64 %v, %one
  ret i64 %sum
}
