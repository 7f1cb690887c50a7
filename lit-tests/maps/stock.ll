; A front end that runs LLVM's own statepoint pipeline, with no plugin, registers
; the stock section, and the collector moves its roots.
; RUN: opt -passes=rewrite-statepoints-for-gc %s | llc -O2 -filetype=obj -o %t.o
; RUN: llvm-objcopy --rename-section .llvm_stackmaps=stock_maps %t.o
; RUN: seedpoint cc -no-pie %S/Inputs/stock-host.c %t.o -o %t
; RUN: %stress %t 2>&1 | FileCheck %inputs/moved.check
;
; Without the maps the same program uses a stale pointer.
; RUN: not --crash %stress %t unregistered 2>&1 | FileCheck %s
; CHECK: stale pointer

declare ptr addrspace(1) @make(i64)
declare void @use(ptr, i64, i64, i64, i64, i64, i64, i64, i64, i64)

define i64 @derived(i64 %index) noinline uwtable gc "statepoint-example" {
  %object = call ptr addrspace(1) @make(i64 1)
  %outside = getelementptr i64, ptr addrspace(1) %object, i64 %index
  call ptr addrspace(1) @make(i64 0) [ "deopt"(i32 7, i64 %index) ]
  %back = getelementptr i64, ptr addrspace(1) %outside, i64 -1000
  %value = load i64, ptr addrspace(1) %back
  ret i64 %value
}

; Realigned and dynamic, so its slots are addressed from the base pointer.
define i64 @awkward(i64 %size) noinline uwtable gc "statepoint-example" {
  %aligned = alloca i64, align 64
  %dynamic = alloca i8, i64 %size
  store volatile ptr %dynamic, ptr %aligned
  %object = call ptr addrspace(1) @make(i64 20)
  call void @use(ptr %aligned, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9)
  %inner = call i64 @derived(i64 %size)
  %value = load i64, ptr addrspace(1) %object
  %sum = add i64 %value, %inner
  ret i64 %sum
}

define i64 @run(i64 %thousand, i32 %lane) uwtable gc "statepoint-example" {
  %first = call ptr addrspace(1) @make(i64 0)
  %second = call ptr addrspace(1) @make(i64 300)
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %first, i32 0
  %pair = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %second, i32 1
  %inner = call i64 @awkward(i64 %thousand)
  %chosen = extractelement <2 x ptr addrspace(1)> %pair, i32 %lane
  %value = load i64, ptr addrspace(1) %chosen
  %sum = add i64 %value, %inner
  ret i64 %sum
}
