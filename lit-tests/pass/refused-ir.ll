; IR with no correct translation is refused, with the function and a cure.
; RUN: split-file %s %t
; RUN: not seedpoint cc -Wno-override-module -c %t/all.ll -o %t.o 2>&1 | FileCheck %s
; RUN: not %opt -passes=seedpoint -disable-output %t/target.ll 2>&1 | FileCheck %s --check-prefix=TARGET

; CHECK-DAG: the variable 'packed' holds a misaligned reference
; CHECK-DAG: names the collector "shadow-stack" (in function 'other_collector')
; CHECK-DAG: has a "deopt" bundle (in function 'bundle')
; CHECK-DAG: a function that must not collect calls 'sp_collect' (in function 'false_leaf')
; CHECK-DAG: read from a variable argument list{{.*}} (in function 'variadic')
; CHECK-DAG: shares its stack memory with other data (in function 'overlaid')
; CHECK-DAG: 'tailcc' function has more than 6 parameters (in function 'wide')
; TARGET: does not support the target i386-unknown-linux-gnu

;--- all.ll
@packed = global <{ i8, ptr addrspace(1) }> zeroinitializer
declare void @sp_collect(i32)
declare void @escape(ptr)

define void @other_collector() gc "shadow-stack" {
  ret void
}
define void @bundle() {
  call void @sp_collect(i32 1) [ "deopt"(i32 0) ]
  ret void
}
define void @false_leaf() "gc-leaf-function" {
  call void @sp_collect(i32 1)
  ret void
}
define ptr addrspace(1) @variadic(ptr %list) {
  %p = va_arg ptr %list, ptr addrspace(1)
  ret ptr addrspace(1) %p
}
define void @overlaid(ptr addrspace(1) %p, i64 %n) {
  %bytes = alloca [8 x i8]
  store ptr addrspace(1) %p, ptr %bytes
  call void @escape(ptr %bytes)
  store i64 %n, ptr %bytes
  call void @escape(ptr %bytes)
  ret void
}
define tailcc void @wide(i64, i64, i64, i64, i64, i64, i64) {
  ret void
}

;--- target.ll
target triple = "i386-unknown-linux-gnu"
