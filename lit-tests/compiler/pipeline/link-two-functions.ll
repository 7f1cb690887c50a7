; One used and one unused function with call sites, for PIE and section garbage collection.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define ptr addrspace(1) @unused(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @may_collect()
  ret ptr addrspace(1) %p
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
