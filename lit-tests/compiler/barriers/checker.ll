; The checker finds each barrier that is left out, and asks for no other.
; RUN: %opt -passes=seedpoint,seedpoint-verify -disable-output %s
; RUN: for k in 1 2 3 4 5 6 7; do \
; RUN:   %opt -passes="seedpoint<drop-barrier=$k>" %s -o %t.bc && \
; RUN:   not %opt -passes=seedpoint-verify -disable-output %t.bc 2>&1 || exit; \
; RUN: done | grep error: | sort | FileCheck %s
; RUN: %opt -passes='seedpoint<drop-barrier=8>' -disable-output %s 2>&1 | grep 'only 7'

; CHECK: has no write barrier (in function 'after_safepoint')
; CHECK-NEXT: has no write barrier (in function 'exchange')
; CHECK-NEXT: has no write barrier (in function 'lanes')
; CHECK-NEXT: has no write barrier (in function 'raw')
; CHECK-NEXT: has no write barrier (in function 'swap')
; CHECK-NEXT: has no write barrier (in function 'two_fields')
; CHECK-NEXT: has no write barrier (in function 'two_fields')

@type = external global i8
@global = global ptr addrspace(1) null
declare ptr addrspace(1) @sp_alloc(ptr, i64)
declare void @sp_safepoint()

define void @two_fields(ptr addrspace(1) %object, ptr addrspace(1) %value) {
  store ptr addrspace(1) %value, ptr addrspace(1) %object
  %second = getelementptr i8, ptr addrspace(1) %object, i64 8
  store ptr addrspace(1) %value, ptr addrspace(1) %second
  ret void
}

define void @raw(ptr %slot, ptr addrspace(1) %value) {
  store ptr addrspace(1) %value, ptr %slot
  ret void
}

define void @lanes(ptr addrspace(1) %object, <2 x ptr addrspace(1)> %values) {
  store <2 x ptr addrspace(1)> %values, ptr addrspace(1) %object
  ret void
}

define void @exchange(ptr addrspace(1) %object, ptr addrspace(1) %value) {
  atomicrmw xchg ptr addrspace(1) %object, ptr addrspace(1) %value seq_cst
  ret void
}

define void @swap(ptr addrspace(1) %object, ptr addrspace(1) %value) {
  cmpxchg ptr addrspace(1) %object, ptr addrspace(1) null, ptr addrspace(1) %value seq_cst seq_cst
  ret void
}

define void @after_safepoint(ptr addrspace(1) %value) {
  %object = call ptr addrspace(1) @sp_alloc(ptr @type, i64 0)
  store ptr addrspace(1) %value, ptr addrspace(1) %object
  store ptr addrspace(1) %value, ptr @global
  call void @sp_safepoint()
  store ptr addrspace(1) null, ptr addrspace(1) %object
  store ptr addrspace(1) %value, ptr addrspace(1) %object
  ret void
}
