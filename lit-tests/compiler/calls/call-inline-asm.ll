; An empty inline asm statement while a managed pointer is live.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  call void asm sideeffect "", "~{memory}"()
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
