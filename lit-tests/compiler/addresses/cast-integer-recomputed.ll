; A managed pointer is turned into an integer before a call and again after it; both uses are local.
; RUN: %run_ir_case %t 65 %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %before = ptrtoint ptr addrspace(1) %a to i64
  %tag = and i64 %before, 7
  store i64 %tag, ptr addrspace(1) %b
  call void @may_collect()
  %after = ptrtoint ptr addrspace(1) %a to i64
  %next = add i64 %after, 8
  %p = inttoptr i64 %next to ptr addrspace(1)
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
