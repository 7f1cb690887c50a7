; A front end says that a payload is ambiguous, or which variant is live: of a derived type by
; metadata, and of a written one by a case. The result counts 100 for each payload that is read,
; and 1 for each that moved.
; RUN: %run_ir_case %t 12e %s
%Plain = type { i64, [2 x ptr addrspace(3)] }
%Exact = type { i8, [2 x ptr addrspace(3)] }
%Some = type { i8, double, ptr addrspace(1) }
!seedpoint.cases = !{!0}
!0 = !{%Exact poison, i64 0, i64 8, i64 1, i64 0, %Some poison}

%sp_layout = type { i64, i64, i64, ptr, i64 }
; SP_SLOT_CASE_OF(0, 8, 1, 1, 1), and the one run that it governs.
@runs = constant [8 x i64] [i64 0, i64 1, i64 8, i64 u0x100202703, i64 16, i64 1, i64 8, i64 0]
@written = constant { i32, i32, ptr, %sp_layout, %sp_layout, ptr } {
  i32 1, i32 8, ptr @name, %sp_layout { i64 24, i64 0, i64 0, ptr @runs, i64 2 },
  %sp_layout zeroinitializer, ptr null }
@name = private constant [5 x i8] c"Enum\00"

declare ptr @sp_type_probe()
declare ptr @sp_type_derive(ptr, ptr, i64, i32)
declare ptr addrspace(1) @sp_alloc(ptr, i64)
declare void @sp_collect(i32)

define i64 @bits(ptr addrspace(1) %slot) noinline {
  %bits = load volatile i64, ptr addrspace(1) %slot
  ret i64 %bits
}

; The word crosses a collection by itself too.
define ptr addrspace(3) @new_word(ptr %type) noinline {
  %int = call ptr addrspace(1) @sp_alloc(ptr %type, i64 0)
  store i64 100, ptr addrspace(1) %int
  %word = addrspacecast ptr addrspace(1) %int to ptr addrspace(3)
  call void @sp_collect(i32 1)
  ret ptr addrspace(3) %word
}

define void @fill(ptr addrspace(1) %enum) noinline {
  %base = call ptr @sp_type_probe()
  %probe = getelementptr i64, ptr %base, i64 1
  %type = call ptr @sp_type_derive(ptr %probe, ptr @name, i64 8, i32 0)
  %word = call ptr addrspace(3) @new_word(ptr %type)
  %payload = getelementptr i8, ptr addrspace(1) %enum, i64 16
  store i8 1, ptr addrspace(1) %enum
  store ptr addrspace(3) %word, ptr addrspace(1) %payload
  ret void
}

define i64 @score(ptr %type) noinline {
  %enum = call ptr addrspace(1) @sp_alloc(ptr %type, i64 0)
  call void @fill(ptr addrspace(1) %enum)
  %payload = getelementptr i8, ptr addrspace(1) %enum, i64 16
  %before = call i64 @bits(ptr addrspace(1) %payload)
  call void @sp_collect(i32 1)
  call void @sp_collect(i32 2)
  %after = call i64 @bits(ptr addrspace(1) %payload)
  %differs = icmp ne i64 %before, %after
  %moved = zext i1 %differs to i64
  %int = load ptr addrspace(1), ptr addrspace(1) %payload
  %n = load i64, ptr addrspace(1) %int
  %score = add i64 %n, %moved
  ret i64 %score
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %base = call ptr @sp_type_probe()
  %plain.probe = getelementptr %Plain, ptr %base, i64 1
  %plain = call ptr @sp_type_derive(ptr %plain.probe, ptr @name, i64 8, i32 0)
  %exact.probe = getelementptr %Exact, ptr %base, i64 1
  %exact = call ptr @sp_type_derive(ptr %exact.probe, ptr @name, i64 8, i32 0)
  %x = call i64 @score(ptr %plain)
  %y = call i64 @score(ptr %exact)
  %z = call i64 @score(ptr @written)
  %xy = add i64 %x, %y
  %xyz = add i64 %xy, %z
  ret i64 %xyz
}
