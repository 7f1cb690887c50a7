; A managed pointer sits in an unpromoted stack slot across a call.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  call void @may_collect()
  %p = load ptr addrspace(1), ptr %slot
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
