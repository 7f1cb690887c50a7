; An over-aligned and a variable-sized alloca in a frame with a live managed pointer.
; RUN: %run_ir_case %t 64 %s
declare void @may_collect()
declare void @touch(ptr) "gc-leaf-function"

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %big = alloca i64, align 64
  %buf = alloca i64, i64 %n
  call void @touch(ptr %big)
  call void @touch(ptr %buf)
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
