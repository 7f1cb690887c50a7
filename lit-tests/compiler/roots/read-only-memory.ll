; A collection changes memory that the program only reads. Code generation must
; not take it for constant, and merge two loads or move one across a call. The
; optimiser would hide this, so none runs.
; RUN: %opt -passes=seedpoint %s | %llc -filetype=obj -o %t.o
; RUN: seedpoint c++ %t.o %inputs/ir-driver.cpp -o %t
; RUN: %stress %t 2>&1 | FileCheck %s
; CHECK-DAG: {{^}}258{{$}}
; CHECK-DAG: exit: {{.*}} moved={{[1-9]}}
declare void @may_collect()

define internal i64 @argument(ptr noalias readonly %slot) noinline {
  %before = load ptr addrspace(1), ptr %slot
  %first = load volatile i64, ptr addrspace(1) %before
  call void @may_collect()
  %after = load ptr addrspace(1), ptr %slot
  %second = load volatile i64, ptr addrspace(1) %after
  %sum = add i64 %first, %second
  ret i64 %sum
}

define internal i64 @immutable(ptr %slot) noinline {
  %before = load ptr addrspace(1), ptr %slot, !tbaa !2
  %first = load volatile i64, ptr addrspace(1) %before
  call void @may_collect()
  %after = load ptr addrspace(1), ptr %slot, !tbaa !2
  %second = load volatile i64, ptr addrspace(1) %after
  %sum = add i64 %first, %second
  ret i64 %sum
}

define internal i64 @invariant(ptr %slot) noinline {
  %before = load ptr addrspace(1), ptr %slot, !invariant.load !{}
  %first = load volatile i64, ptr addrspace(1) %before
  call void @may_collect()
  %after = load ptr addrspace(1), ptr %slot, !invariant.load !{}
  %second = load volatile i64, ptr addrspace(1) %after
  %sum = add i64 %first, %second
  ret i64 %sum
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  %x = call i64 @argument(ptr %slot)
  %y = call i64 @immutable(ptr %slot)
  %z = call i64 @invariant(ptr %slot)
  %xy = add i64 %x, %y
  %xyz = add i64 %xy, %z
  ret i64 %xyz
}

!0 = !{!"root"}
!1 = !{!"field", !0, i64 0}
!2 = !{!1, !1, i64 0, i64 1}
