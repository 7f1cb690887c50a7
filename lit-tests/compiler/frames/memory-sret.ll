; A callee writes a managed pointer to its sret buffer and then makes a call.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()

define void @fill(ptr sret({ ptr addrspace(1), i64, i64 }) %out, ptr addrspace(1) %p) noinline gc "statepoint-example" {
  store ptr addrspace(1) %p, ptr %out
  call void @may_collect()
  ret void
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %out = alloca { ptr addrspace(1), i64, i64 }
  call void @fill(ptr sret({ ptr addrspace(1), i64, i64 }) %out, ptr addrspace(1) %a)
  %p = load ptr addrspace(1), ptr %out
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
