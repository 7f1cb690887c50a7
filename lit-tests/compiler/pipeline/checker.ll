; The checker runs alone, and finds each kind of fault in IR that it did not lower.
; RUN: split-file %s %t
; RUN: not %opt -passes=seedpoint-verify -disable-output %t/stale.ll 2>&1 | FileCheck %s --check-prefix=STALE
; RUN: not %opt -passes=seedpoint-verify -disable-output %t/loop.ll 2>&1 | FileCheck %s --check-prefix=LOOP
; RUN: %opt -passes=rewrite-statepoints-for-gc,seedpoint-verify -disable-output %t/stale.ll
; These two are roots that LLVM's own rewriting loses.
; RUN: not %opt -passes=rewrite-statepoints-for-gc,seedpoint-verify -disable-output %t/slot.ll 2>&1 | FileCheck %s --check-prefix=SLOT
; RUN: not %opt -passes=rewrite-statepoints-for-gc,seedpoint-verify -disable-output %t/pair.ll 2>&1 | FileCheck %s --check-prefix=PAIR
; It catches a root that our own lowering is told to drop.
; RUN: %opt -passes='seedpoint<drop-root=1>' %t/stale.ll -o %t/dropped.bc
; RUN: not %opt -passes=seedpoint-verify -disable-output %t/dropped.bc 2>&1 | FileCheck %s --check-prefix=STALE
; RUN: %opt -passes='seedpoint<drop-root=2>' -disable-output %t/stale.ll 2>&1 | FileCheck %s --check-prefix=MISSED

; STALE: error: {{.*}}managed value 'p' is used unrelocated after a safepoint (in function 'stale')
; LOOP: error: {{.*}}a cycle has no safepoint (in function 'loop')
; SLOT: error: {{.*}}stack slot 'slot' holds a managed value across a safepoint
; PAIR: error: {{.*}}managed value 'pair' is used unrelocated
; MISSED: warning: {{.*}}no 2-th root to drop, only 1

;--- stale.ll
declare void @collect()
define i64 @stale(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}

;--- loop.ll
declare void @collect()
define void @loop(i1 %c) {
  br label %head
head:
  br i1 %c, label %sometimes, label %head
sometimes:
  call void @collect()
  br label %head
}

;--- slot.ll
declare void @collect()
define ptr addrspace(1) @slot(ptr addrspace(1) %p) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot
  call void @collect()
  %q = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %q
}

;--- pair.ll
declare void @collect()
define { ptr addrspace(1), i64 } @pair({ ptr addrspace(1), i64 } %pair) gc "statepoint-example" {
  call void @collect()
  ret { ptr addrspace(1), i64 } %pair
}
