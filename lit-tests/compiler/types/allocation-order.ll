; A cell is whole before `top` passes it, so the heap can be walked wherever a
; thread is interrupted. AArch64 also orders those stores for other threads.
; RUN: %opt -mtriple=x86_64-linux-gnu -passes=seedpoint -S %s | FileCheck %s --check-prefixes=CHECK,X86
; RUN: %opt -mtriple=aarch64-linux-gnu -passes=seedpoint -S %s | FileCheck %s --check-prefixes=CHECK,ARM

; X86: %top = load i64, ptr [[TOP:@sp_mutator_v1]]
; ARM: %top = load i64, ptr [[TOP:%[0-9]+]]
; CHECK: {{^}}allocate:
; CHECK-NOT: store {{.*}}, ptr [[TOP]],
; CHECK: call void @llvm.memset
; CHECK-NOT: store {{.*}}, ptr [[TOP]],
; CHECK: store ptr {{.*}}@type
; CHECK-NOT: store {{.*}}, ptr [[TOP]],
; CHECK: store i64 {{.*}}, ptr addrspace(1)
; X86-NEXT: fence syncscope("singlethread") release
; ARM-NEXT: "dmb ishst"
; CHECK-NEXT: store i64 {{.*}}, ptr [[TOP]],

%layout = type { i64, i64, i64, ptr, i64 }
@type = constant { i32, i32, ptr, %layout, %layout, ptr } {
  i32 1, i32 8, ptr null, %layout zeroinitializer,
  %layout { i64 8, i64 1, i64 0, ptr null, i64 0 }, ptr null }
declare ptr addrspace(1) @sp_alloc(ptr, i64)

define ptr addrspace(1) @make(i64 %n) {
  %array = call ptr addrspace(1) @sp_alloc(ptr @type, i64 %n)
  ret ptr addrspace(1) %array
}
