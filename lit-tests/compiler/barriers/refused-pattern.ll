; REQUIRES: llvm-22
; RUN: not %opt -passes=seedpoint -disable-output %s 2>&1 | FileCheck %s
; CHECK: stores references in a way that has no barrier (in function 'fill')

define void @fill(ptr addrspace(1) %array, ptr addrspace(1) %value, i64 %count) {
  call void @llvm.experimental.memset.pattern(ptr addrspace(1) align 8 %array, ptr addrspace(1) %value, i64 %count, i1 false)
  ret void
}
