; IR with no correct translation is refused, with the function and a cure.
; RUN: split-file %s %t
; RUN: not seedpoint cc -Wno-override-module -c %t/all.ll -o %t.o 2>&1 | FileCheck %s
; RUN: not %opt -passes=seedpoint -disable-output %t/target.ll 2>&1 | FileCheck %s --check-prefix=TARGET
; RUN: not %opt -mtriple=aarch64-linux-gnu -passes=seedpoint -disable-output %t/arm.ll 2>&1 | FileCheck %s --check-prefix=ARM
; RUN: %opt -mtriple=x86_64-linux-gnu -passes=seedpoint -disable-output %t/arm.ll
; RUN: %opt -passes=seedpoint -disable-output %t/fits.ll

; CHECK-DAG: the variable 'packed' holds a misaligned reference
; CHECK-DAG: names the collector "shadow-stack" (in function 'other_collector')
; CHECK-DAG: has a "deopt" bundle (in function 'bundle')
; CHECK-DAG: a function that must not collect calls 'sp_collect' (in function 'false_leaf')
; CHECK-DAG: 'tailcc' function may take arguments on the stack (in function 'wide')
; CHECK-DAG: 'tailcc' function may take arguments on the stack (in function 'wide_array')
; CHECK-DAG: 'tailcc' function may take arguments on the stack (in function 'wide_vector')
; CHECK-DAG: 'tailcc' function may take arguments on the stack (in function 'wide_result')
; CHECK-DAG: 'tailcc' function may take arguments on the stack (in function 'by_value')
; CHECK-DAG: 'tailcc' call may pass arguments on the stack (in function 'calls_wide')
; CHECK-DAG: 'ghccc' or HiPE function has no frame{{.*}} (in function 'frameless')
; ARM: miscompiles a 'preserve_all' function on AArch64 (in function 'saves_all')
; TARGET: does not support the target i386-unknown-linux-gnu

;--- all.ll
@packed = global <{ i8, ptr addrspace(1) }> zeroinitializer
declare void @sp_collect(i32)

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
define tailcc void @wide(i64, i64, i64, i64, i64, i64, i64) {
  ret void
}
define tailcc void @wide_array({ i64, [3 x i128] }) {
  ret void
}
define tailcc void @wide_vector(<32 x double>) {
  ret void
}
define tailcc [4 x i64] @wide_result([6 x i64]) {
  ret [4 x i64] zeroinitializer
}
define tailcc void @by_value(ptr byval(i64)) {
  ret void
}
declare tailcc void @elsewhere([7 x i64])
define tailcc void @calls_wide() {
  tail call tailcc void @elsewhere([7 x i64] zeroinitializer)
  ret void
}
define ghccc void @frameless() {
  ret void
}

;--- fits.ll
define tailcc { i64, i64 } @fits([4 x i64], i128, [7 x double], <4 x float>) {
  ret { i64, i64 } zeroinitializer
}

;--- arm.ll
define preserve_allcc void @saves_all() {
  ret void
}

;--- target.ll
target triple = "i386-unknown-linux-gnu"
