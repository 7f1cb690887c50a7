; llvm.coro from a front end. Each lowering is right, or is refused.
;
; RUN: split-file %s %t && cd %t
; RUN: %if llvm-19 %{ sed -i "s/void @llvm.coro.end/i1 @llvm.coro.end/" *.ll %}
; RUN: %run_ir_case %t/switched 25b switched.ll
; RUN: %run_ir_case %t/continued 65 continued.ll
; RUN: %run_ir_case %t/async c8 async.ll
;
; The plugin's own passes leave nothing for LLVM's coroutine passes to do.
; RUN: %opt -mtriple=$(clang -dumpmachine) -passes=seedpoint switched.ll | %llc -filetype=obj -o alone.o
; RUN: seedpoint c++ switched.o alone.o -o alone && %stress ./alone | grep -x 25b
;
; RUN: sed /llvm.coro.free/d switched.ll | sed 's/ptr %%freed/ptr %%frame/' > unfreed.ll
; RUN: not %opt -passes=seedpoint unfreed.ll -disable-output 2>&1 | FileCheck %s --check-prefix=UNFREED
; UNFREED: error: {{.*}}keeps references in a frame that it never frees
;
; RUN: sed 's/^;HOLDS//' continued.ll > holds.ll
; RUN: not %opt -passes=seedpoint holds.ll -disable-output 2>&1 | FileCheck %s --check-prefix=RETCON
; RUN: sed 's/^;HOLDS//' async.ll > holds.ll
; RUN: not %opt -passes=seedpoint holds.ll -disable-output 2>&1 | FileCheck %s --check-prefix=RETCON
; RETCON: error: {{.*}}a reference is live across a suspension
; RETCON-NEXT: note: use llvm.coro.id in place of
;
; RUN: opt -passes='default<O0>' switched.ll | not %opt -passes=seedpoint -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=SPLIT
; SPLIT: error: {{.*}}was split without Seedpoint
;
; RUN: sed 's/^;RAW//' switched.ll > raw.ll
; RUN: not %opt -passes=seedpoint raw.ll -disable-output 2>&1 | FileCheck %s --check-prefix=RAW
; RAW: error: {{.*}}address

;--- switched.ll
declare void @may_collect()
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)
declare ptr @llvm.coro.promise(ptr, i32, i1)

; Its references are SSA values: a phi, an interior pointer and an aggregate.
define internal ptr @walk(ptr addrspace(1) %first) presplitcoroutine {
entry:
  %promise = alloca i64
  %id = call token @llvm.coro.id(i32 8, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %pair = insertvalue { i64, ptr addrspace(1) } zeroinitializer, ptr addrspace(1) %first, 1
  br label %loop
loop:
  %object = phi ptr addrspace(1) [ %first, %entry ], [ %other, %resumed ]
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
;RAW  %raw = ptrtoint ptr addrspace(1) %field to i64
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %return [ i8 0, label %resumed
                                  i8 1, label %destroyed ]
resumed:
  call void @may_collect()
;RAW  %back = inttoptr i64 %raw to ptr
;RAW  store i64 0, ptr %back
  %start = extractvalue { i64, ptr addrspace(1) } %pair, 1
  %base = load i64, ptr addrspace(1) %start
  %word = load i64, ptr addrspace(1) %field
  %sum = add i64 %base, %word
  store i64 %sum, ptr %promise
  %link = getelementptr i8, ptr addrspace(1) %object, i64 56
  %other = load ptr addrspace(1), ptr addrspace(1) %link
  br label %loop
destroyed:
  %freed = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %freed)
  br label %return
return:
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %frame = call ptr @walk(ptr addrspace(1) %a)
  %promise = call ptr @llvm.coro.promise(ptr %frame, i32 8, i1 false)
  call void @may_collect()
  call void @llvm.coro.resume(ptr %frame)
  %first = load i64, ptr %promise
  call void @may_collect()
  call void @llvm.coro.resume(ptr %frame)
  %second = load i64, ptr %promise
  call void @llvm.coro.destroy(ptr %frame)
  call void @may_collect()
  %own = load i64, ptr addrspace(1) %a
  %both = add i64 %first, %second
  %result = add i64 %both, %own
  %odd = add i64 %result, %n
  ret i64 %odd
}

;--- continued.ll
declare void @may_collect()
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @prototype(ptr, i1)
declare token @llvm.coro.id.retcon(i32, i32, ptr, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare i1 @llvm.coro.suspend.retcon.i1(...)
declare void @llvm.coro.end(ptr, i1, token)

@shared = internal global ptr addrspace(1) null
@seen = internal global i64 0

; It uses references between its suspensions, and keeps none across them.
define internal ptr @steps(ptr %buffer, ptr addrspace(1) %held) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id.retcon(i32 64, i32 8, ptr %buffer, ptr @prototype, ptr @malloc, ptr @free)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  br label %loop
loop:
  %stop = call i1 (...) @llvm.coro.suspend.retcon.i1()
  br i1 %stop, label %end, label %resumed
resumed:
;HOLDS  store ptr addrspace(1) %held, ptr @shared
  %object = load ptr addrspace(1), ptr @shared
  call void @may_collect()
  %word = load i64, ptr addrspace(1) %object
  store i64 %word, ptr @seen
  br label %loop
end:
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  unreachable
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %buffer = alloca [8 x i64]
  store ptr addrspace(1) %a, ptr @shared
  %first = call ptr @steps(ptr %buffer, ptr addrspace(1) %b)
  %second = call ptr %first(ptr %buffer, i1 false)
  call ptr %second(ptr %buffer, i1 true)
  %word = load i64, ptr @seen
  %result = add i64 %word, %n
  ret i64 %result
}

;--- async.ll
declare void @may_collect()
declare token @llvm.coro.id.async(i32, i32, i32, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare ptr @llvm.coro.async.resume()
declare { ptr } @llvm.coro.suspend.async.sl_p0s(i32, ptr, ptr, ...)
declare void @llvm.coro.end.async(ptr, i1, ...)

@shared = internal global ptr addrspace(1) null
@seen = internal global i64 0
@steps.header = global <{ i32, i32 }> <{ i32 0, i32 16 }>

define internal ptr @same_context(ptr %context) {
  ret ptr %context
}

; The context's first word says where to go on.
define internal swiftcc void @park(ptr %context, ptr %resume) {
  store ptr %resume, ptr %context
  ret void
}

define swiftcc void @steps(ptr swiftasync %context) presplitcoroutine {
  %id = call token @llvm.coro.id.async(i32 16, i32 8, i32 0, ptr @steps.header)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  %held = load ptr addrspace(1), ptr @shared
  %resume = call ptr @llvm.coro.async.resume()
  call { ptr } (i32, ptr, ptr, ...) @llvm.coro.suspend.async.sl_p0s(
      i32 0, ptr %resume, ptr @same_context, ptr @park, ptr %context, ptr %resume)
;HOLDS  store ptr addrspace(1) %held, ptr @shared
  %object = load ptr addrspace(1), ptr @shared
  call void @may_collect()
  %word = load i64, ptr addrspace(1) %object
  store i64 %word, ptr @seen
  call void (ptr, i1, ...) @llvm.coro.end.async(ptr %frame, i1 false)
  unreachable
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %context = alloca [16 x i64]
  store ptr addrspace(1) %b, ptr @shared
  call swiftcc void @steps(ptr swiftasync %context)
  call void @may_collect()
  %resume = load ptr, ptr %context
  call swiftcc void %resume(ptr swiftasync %context)
  %word = load i64, ptr @seen
  ret i64 %word
}
