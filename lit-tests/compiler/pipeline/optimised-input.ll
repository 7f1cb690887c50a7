; Input that was optimised first is refused, and other input is not.
; RUN: opt -O2 %s | not %opt -passes=seedpoint -disable-output 2>&1 | FileCheck %s
; RUN: %opt -passes=seedpoint -disable-output %s 2>&1 | count 0
; RUN: %opt -passes=seedpoint-early %s | opt -O2 | %opt -passes=seedpoint-late -disable-output 2>&1 | count 0
; CHECK: error: {{.*}} optimised without Seedpoint

define ptr addrspace(1) @first(ptr addrspace(1) %list) {
  %head = load ptr addrspace(1), ptr addrspace(1) %list
  ret ptr addrspace(1) %head
}
