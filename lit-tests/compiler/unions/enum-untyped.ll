; A front end keeps enums in plain bytes and words, and a callee fills them. On the stack and in
; globals their references survive, and a number with an address's bits stays as it is.
; RUN: %run_ir_case %t 1f4 %s
%Enum = type { i64, [2 x i64] }
@global = internal global %Enum zeroinitializer
declare void @may_collect()
declare ptr addrspace(1) @sp_weak_new(ptr addrspace(1))
declare void @sp_keep_alive(ptr addrspace(1))

define void @some(ptr sret([24 x i8]) align 8 %out, ptr addrspace(1) %object) noinline {
  store i8 1, ptr %out
  %payload = getelementptr i8, ptr %out, i64 8
  store ptr addrspace(1) %object, ptr %payload
  ret void
}

define i64 @unwrap(ptr %enum) noinline {
  %payload = getelementptr i8, ptr %enum, i64 8
  %object = load ptr addrspace(1), ptr %payload
  %n = load i64, ptr addrspace(1) %object
  ret i64 %n
}

define i64 @unwrap_later(ptr byval(%Enum) align 8 %enum) noinline {
  call void @may_collect()
  %n = call i64 @unwrap(ptr %enum)
  ret i64 %n
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %bytes = alloca [24 x i8], align 8
  %words = alloca %Enum
  %overlaid = alloca i64
  %moving = call ptr addrspace(1) @sp_weak_new(ptr addrspace(1) null)
  call void @some(ptr sret([24 x i8]) align 8 %bytes, ptr addrspace(1) %a)
  call void @some(ptr sret([24 x i8]) align 8 @global, ptr addrspace(1) %b)
  call void @may_collect()
  call void @llvm.memcpy.p0.p0.i64(ptr %words, ptr @global, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr @global, i8 0, i64 24, i1 false)
  %y = call i64 @unwrap_later(ptr byval(%Enum) align 8 %words)
  %x = call i64 @unwrap(ptr %bytes)
  %sum = add i64 %x, %y

  ; One local is a reference and then a number.
  store volatile ptr addrspace(1) %b, ptr %overlaid
  call void @may_collect()
  %bits = load volatile i64, ptr %overlaid
  store volatile i64 %bits, ptr %overlaid
  call void @may_collect()
  %after = load volatile i64, ptr %overlaid
  %drift = sub i64 %after, %bits
  %z = load i64, ptr addrspace(1) %b
  %total = add i64 %sum, %z
  %result = add i64 %total, %drift
  call void @sp_keep_alive(ptr addrspace(1) %moving)
  ret i64 %result
}
