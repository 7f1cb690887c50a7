; Settings of the code generator that would break lowered code are refused.
; REQUIRES: x86_64
; RUN: split-file %s %t && cd %t
; DEFINE: %{lower} = %opt -mtriple=x86_64-linux-gnu -passes=seedpoint
; RUN: %{lower} fits.ll -o fits.bc
; RUN: %llc -tailcallopt fits.bc -o fits.s

; RUN: not %llc -code-model=large fits.bc -o bad.s 2>&1 | FileCheck %s --check-prefix=LARGE
; LARGE: lowered for the small code model{{.*}} !{i32 1, !"Code Model", i32 4}
; RUN: cat fits.ll flag.ll > large.ll
; RUN: env LEVELS=-O2 %run_ir_case ./large 65 large.ll -mcmodel=large

; RUN: not %llc -emulated-tls fits.bc -o bad.s 2>&1 | FileCheck %s --check-prefix=TLS
; TLS: cannot share emulated thread-local storage

; RUN: %{lower} wide.ll -o wide.bc
; RUN: %llc wide.bc -o wide.s
; RUN: not %llc -tailcallopt wide.bc -o bad.s 2>&1 | FileCheck %s --check-prefix=TAIL
; TAIL: a guaranteed tail call may pass arguments on the stack

; RUN: not seedpoint cc -mspeculative-load-hardening -c hardened.c 2>&1 | FileCheck %s --check-prefix=HARDENED
; HARDENED: hardened.c:1:{{.*}} cannot harden the loads

;--- fits.ll
declare void @may_collect()

define fastcc i64 @count(ptr addrspace(1) %object, i64 %left) noinline {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %end, label %again
again:
  %fewer = sub i64 %left, 1
  %result = tail call fastcc i64 @count(ptr addrspace(1) %object, i64 %fewer)
  ret i64 %result
end:
  call void @may_collect()
  %field = load i64, ptr addrspace(1) %object
  ret i64 %field
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %self = getelementptr i8, ptr addrspace(1) %a, i64 48
  store ptr addrspace(1) %b, ptr addrspace(1) %self
  %field = call fastcc i64 @count(ptr addrspace(1) %a, i64 %n)
  %sum = add i64 %field, %n
  ret i64 %sum
}

;--- flag.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 4}

;--- wide.ll
declare fastcc void @wide([11 x i64])

define fastcc void @narrow() {
  tail call fastcc void @wide([11 x i64] zeroinitializer)
  ret void
}

;--- hardened.c
int one(void) { return 1; }
