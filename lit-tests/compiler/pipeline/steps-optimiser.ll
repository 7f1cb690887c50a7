; The steps that run among the optimiser's passes, in a compiler and in a linker.
; RUN: split-file %s %t
; RUN: %opt -passes='default<O2>' -S %t/compile.ll | FileCheck %s --check-prefix=COMPILE
; RUN: %opt -passes='lto<O2>' -print-before=globalopt -print-module-scope -disable-output %t/link.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=LINK

; Only inlining shows that the slot is in memory whose size LLVM knows.
; COMPILE-LABEL: @own_memory(
; COMPILE: load volatile ptr addrspace(1)

; LINK: target datalayout = "{{.*}}-ni:1:2:3"
; LINK-LABEL: define void @without_plugin(
; LINK-NEXT: @seedpoint.opaque.callee
; LINK-LABEL: define void @in_one_file(
; LINK-NEXT: @seedpoint.opaque.clobber

;--- compile.ll
declare ptr @malloc(i64) allocsize(0)
declare void @fill(ptr)
define internal ptr addrspace(1) @read(ptr %slot) {
  %p = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %p
}
define ptr addrspace(1) @own_memory() {
  %slot = call ptr @malloc(i64 8)
  call void @fill(ptr %slot)
  %p = call ptr addrspace(1) @read(ptr %slot)
  ret ptr addrspace(1) %p
}

;--- link.ll
define void @without_plugin() {
  call void @in_one_file()
  ret void
}
define void @in_one_file() "seedpoint-prepared" {
  call void @in_another()
  ret void
}
define void @in_another() "seedpoint-prepared" {
  call void @in_one_file()
  ret void
}
