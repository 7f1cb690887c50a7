; Every compilation ends with the checker, which here is the only step that
; looks at a function that claims to be lowered.
; RUN: not %opt -passes=seedpoint -disable-output %s 2>&1 | FileCheck %s
; CHECK: error: {{.*}}a store of a reference has no write barrier

define void @link(ptr addrspace(1) %a, ptr addrspace(1) %b) "seedpoint-prepared" "seedpoint-lowered" {
  store ptr addrspace(1) %b, ptr addrspace(1) %a
  ret void
}
