; A two-word struct result is taken apart after the next call.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define { ptr addrspace(1), i64 } @make(ptr addrspace(1) %p) noinline gc "statepoint-example" {
  %s0 = insertvalue { ptr addrspace(1), i64 } poison, ptr addrspace(1) %p, 0
  %s1 = insertvalue { ptr addrspace(1), i64 } %s0, i64 3, 1
  ret { ptr addrspace(1), i64 } %s1
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %s = call { ptr addrspace(1), i64 } @make(ptr addrspace(1) %a)
  call void @may_collect()
  %p = extractvalue { ptr addrspace(1), i64 } %s, 0
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
