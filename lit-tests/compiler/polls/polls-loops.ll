; Where loops get a poll, and where they must not.
; RUN: %opt -passes=seedpoint-polls -S %s | FileCheck %s --implicit-check-not='call void @sp_safepoint'
; Placing twice adds nothing, and the checker agrees with the placement.
; RUN: %opt -passes=seedpoint-polls,seedpoint-polls -S %s | FileCheck %s --implicit-check-not='call void @sp_safepoint'
; RUN: %opt -passes=seedpoint,seedpoint-verify -disable-output %s

@flag = external global i32
@type = external global i8
declare ptr addrspace(1) @sp_alloc(ptr, i64)
declare void @unknown()
declare void @leaf() "gc-leaf-function"
declare void @sp_inhibit_begin()
declare void @sp_inhibit_end()
declare i32 @_setjmp(ptr) returns_twice

; CHECK-LABEL: @loop_free_leaf(
define i64 @loop_free_leaf(i64 %x) {
  call void @leaf()
  %y = add i64 %x, 1
  ret i64 %y
}

; CHECK-LABEL: @forever(
; CHECK: loop:
; CHECK-NEXT: call void @sp_safepoint
define void @forever() {
  br label %loop
loop:
  br label %loop
}

; A counted loop polls between batches of 1024.
; CHECK-LABEL: @counted32(
; CHECK: batch:
; CHECK: call void @sp_safepoint
; CHECK: add i32 %i.batch, 1024
; CHECK: icmp eq i32 %next, %batch.bound
define void @counted32(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @flag
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @counted64(
; CHECK: batch:
; CHECK: call void @sp_safepoint
; CHECK: icmp ult i64 %next, %batch.bound
define void @counted64(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @short(
define void @short() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 200
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Each loop is short, but their product is not.
; CHECK-LABEL: @short_in_short(
; CHECK: outer:
; CHECK: call void @sp_safepoint
; CHECK: inner:
define void @short_in_short() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %j.next = add i32 %j, 1
  %j.done = icmp eq i32 %j.next, 200
  br i1 %j.done, label %latch, label %inner
latch:
  %i.next = add i32 %i, 1
  %i.done = icmp eq i32 %i.next, 200
  br i1 %i.done, label %exit, label %outer
exit:
  ret void
}

; CHECK-LABEL: @allocates_each_time(
define void @allocates_each_time() {
  br label %loop
loop:
  call ptr addrspace(1) @sp_alloc(ptr @type, i64 0)
  br label %loop
}

; CHECK-LABEL: @allocates_sometimes(
; CHECK: loop:
; CHECK-NEXT: call void @sp_safepoint
define void @allocates_sometimes(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %allocate, label %loop
allocate:
  call ptr addrspace(1) @sp_alloc(ptr @type, i64 0)
  br label %loop
}

; CHECK-LABEL: @allocates_inhibited(
; CHECK: loop:
; CHECK-NEXT: call void @sp_safepoint
define void @allocates_inhibited() {
  br label %loop
loop:
  call void @sp_inhibit_begin()
  call ptr addrspace(1) @sp_alloc(ptr @type, i64 0)
  call void @sp_inhibit_end()
  br label %loop
}

; An unknown callee may collect, but need not.
; CHECK-LABEL: @calls_unknown(
; CHECK: loop:
; CHECK-NEXT: call void @sp_safepoint
define void @calls_unknown() {
  br label %loop
loop:
  call void @unknown()
  br label %loop
}

; CHECK-LABEL: @allocator(
define internal void @allocator() {
  call ptr addrspace(1) @sp_alloc(ptr @type, i64 0)
  ret void
}

; CHECK-LABEL: @calls_allocator(
define void @calls_allocator() {
  br label %loop
loop:
  call void @allocator()
  br label %loop
}

; CHECK-LABEL: @irreducible(
; CHECK: call void @sp_safepoint
define void @irreducible(i1 %c) {
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br label %left
}

; CHECK-LABEL: @computed_goto(
; CHECK: call void @sp_safepoint
; CHECK: call void @sp_safepoint
define void @computed_goto(ptr %target) {
  indirectbr ptr %target, [label %a, label %b]
a:
  indirectbr ptr %target, [label %a, label %b]
b:
  indirectbr ptr %target, [label %a, label %b]
}

; CHECK-LABEL: @jumps_back(
; CHECK: @_setjmp
; CHECK-NEXT: call void @sp_safepoint
define void @jumps_back(ptr %buffer) {
  call i32 @_setjmp(ptr %buffer)
  ret void
}

; CHECK-LABEL: @native(
define void @native() "seedpoint-native" {
  br label %loop
loop:
  br label %loop
}

; A short loop's latch is also that of an endless one.
; CHECK-LABEL: @shared_latch(
; CHECK: outer:
; CHECK-NEXT: call void @sp_safepoint
define void @shared_latch() {
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %inner ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 101
  br i1 %more, label %inner, label %outer
}
