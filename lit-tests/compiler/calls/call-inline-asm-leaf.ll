; An empty inline asm statement marked as a GC leaf.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  call void asm sideeffect "", "~{memory}"() "gc-leaf-function"
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
