; A small helper without a gc attribute holds a managed pointer across a call.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @plain(ptr addrspace(1) %p) noinline {
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %v = call i64 @plain(ptr addrspace(1) %a)
  ret i64 %v
}
