; A struct of references is passed in memory.
; RUN: %run_ir_case %t c8 %s
declare void @may_collect()

%three = type { i64, ptr addrspace(1), ptr addrspace(1) }

define i64 @last(ptr byval(%three) align 8 %s) noinline {
  call void @may_collect()
  %at = getelementptr %three, ptr %s, i64 0, i32 2
  %p = load ptr addrspace(1), ptr %at
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %s = alloca %three
  %whole = insertvalue %three zeroinitializer, ptr addrspace(1) %b, 2
  store %three %whole, ptr %s
  %v = call i64 @last(ptr byval(%three) align 8 %s)
  ret i64 %v
}
