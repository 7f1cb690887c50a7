; References sit in allocas of bytes and of words, and one is reached through a select.
; RUN: %run_ir_case %t 12c %s
declare void @may_collect()

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) noinline optnone {
  %bytes = alloca [24 x i8], align 8
  %word = alloca i64
  %at = getelementptr i8, ptr %bytes, i64 16
  store i64 %n, ptr %bytes
  store ptr addrspace(1) %a, ptr %at
  store ptr addrspace(1) %b, ptr %word
  call void @may_collect()
  %c = icmp eq i64 %n, 1
  %chosen = select i1 %c, ptr %word, ptr %at
  %p = load ptr addrspace(1), ptr %at
  %q = load ptr addrspace(1), ptr %chosen
  %x = load i64, ptr addrspace(1) %p
  %y = load i64, ptr addrspace(1) %q
  %sum = add i64 %x, %y
  ret i64 %sum
}
