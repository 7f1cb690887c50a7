; What a front end emits: allocation, stores, a tagged word, a global root and
; an exception. There are no roots, barriers, polls or attributes to write.
;
;   seedpoint c++ -O2 list.ll -o list && ./list
;
; expect: sum 55
; expect: caught 7, sum still 55

%Cell = type { ptr addrspace(2), ptr addrspace(1) } ; item, next
%Error = type { i64, ptr addrspace(1) }             ; code, list

; A descriptor written out: version, alignment, name, head, element, trace. Each
; layout is size, reference bits, value bits, runs, run count.
%sp_layout = type { i64, i64, i64, ptr, i64 }
%sp_type = type { i32, i32, ptr, %sp_layout, %sp_layout, ptr }
@cell.name = private constant [5 x i8] c"Cell\00"
@cell.type = private constant %sp_type { i32 1, i32 8, ptr @cell.name,
    %sp_layout { i64 16, i64 2, i64 1, ptr null, i64 0 },
    %sp_layout zeroinitializer, ptr null }

; A root, because of its type. The collector cannot see into the memory of a C++
; exception, so the thrown object travels here.
@thrown = internal global ptr addrspace(1) null

@error.name = private constant [6 x i8] c"Error\00"
@sum.format = private constant [9 x i8] c"sum %ld\0A\00"
@caught.format = private constant [27 x i8] c"caught %ld, sum still %ld\0A\00"
@_ZTIi = external constant ptr

; The list 1, 2, ... n. Each item is an immediate: 2 * i + 1.
define ptr addrspace(1) @build(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %i.next, %loop ]
  %rest = phi ptr addrspace(1) [ null, %entry ], [ %cell, %loop ]
  %cell = call ptr addrspace(1) @sp_alloc(ptr @cell.type, i64 0)
  %shifted = shl i64 %i, 1
  %bits = or i64 %shifted, 1
  %item = inttoptr i64 %bits to ptr addrspace(2)
  store ptr addrspace(2) %item, ptr addrspace(1) %cell
  %next = getelementptr %Cell, ptr addrspace(1) %cell, i64 0, i32 1
  store ptr addrspace(1) %rest, ptr addrspace(1) %next
  %i.next = sub i64 %i, 1
  %more = icmp sgt i64 %i.next, 0
  br i1 %more, label %loop, label %done
done:
  ret ptr addrspace(1) %cell
}

; Adds up a list whose items are immediates or other lists.
define internal i64 @sum(ptr addrspace(1) %list) {
entry:
  %empty = icmp eq ptr addrspace(1) %list, null
  br i1 %empty, label %none, label %some
none:
  ret i64 0
some:
  %next = getelementptr %Cell, ptr addrspace(1) %list, i64 0, i32 1
  %rest = load ptr addrspace(1), ptr addrspace(1) %next
  %others = call i64 @sum(ptr addrspace(1) %rest)
  %item = load ptr addrspace(2), ptr addrspace(1) %list
  %bits = ptrtoint ptr addrspace(2) %item to i64
  %is.number = trunc i64 %bits to i1
  br i1 %is.number, label %number, label %nested
number:
  %value = ashr i64 %bits, 1
  %total = add i64 %others, %value
  ret i64 %total
nested:
  %inner = call ptr addrspace(1) @sp_value_to_ref(ptr addrspace(2) %item, i64 0)
  %inner.sum = call i64 @sum(ptr addrspace(1) %inner)
  %nested.total = add i64 %others, %inner.sum
  ret i64 %nested.total
}

; Throws an Error. Its descriptor is derived from its type.
define internal void @fail(i64 %code, ptr addrspace(1) %list) {
  %base = call ptr @sp_type_probe()
  %probe = getelementptr %Error, ptr %base, i64 1
  %type = call ptr @sp_type_derive(ptr %probe, ptr @error.name, i64 8, i32 0)
  %error = call ptr addrspace(1) @sp_alloc(ptr %type, i64 0)
  store i64 %code, ptr addrspace(1) %error
  %field = getelementptr %Error, ptr addrspace(1) %error, i64 0, i32 1
  store ptr addrspace(1) %list, ptr addrspace(1) %field
  store ptr addrspace(1) %error, ptr @thrown
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  store i32 0, ptr %exception
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  ; A young object goes into an older one.
  %outer = call ptr addrspace(1) @build(i64 1)
  %inner = call ptr addrspace(1) @build(i64 10)
  %boxed = call ptr addrspace(2) @sp_value_from_ref(ptr addrspace(1) %inner, i64 0)
  store ptr addrspace(2) %boxed, ptr addrspace(1) %outer
  %before = call i64 @sum(ptr addrspace(1) %outer)
  call i32 (ptr, ...) @printf(ptr @sum.format, i64 %before)
  invoke void @fail(i64 7, ptr addrspace(1) %inner) to label %missed unwind label %caught
missed:
  ret i32 1
caught:
  %pad = landingpad { ptr, i32 } catch ptr @_ZTIi
  %exception = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  %after = call i64 @sum(ptr addrspace(1) %outer)
  %error = load ptr addrspace(1), ptr @thrown
  %code = load i64, ptr addrspace(1) %error
  call i32 (ptr, ...) @printf(ptr @caught.format, i64 %code, i64 %after)
  ret i32 0
}

declare ptr addrspace(1) @sp_alloc(ptr, i64)
declare ptr @sp_type_probe()
declare ptr @sp_type_derive(ptr, ptr, i64, i32)
declare ptr addrspace(2) @sp_value_from_ref(ptr addrspace(1), i64)
declare ptr addrspace(1) @sp_value_to_ref(ptr addrspace(2), i64)

declare i32 @printf(ptr, ...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
