; What only the optimiser's output shows is refused in the late phase.
; RUN: not %opt -passes=seedpoint-late -disable-output %s 2>&1 | FileCheck %s
; CHECK: error: {{.*}}references are held in a scalable vector
target triple = "aarch64-unknown-linux-gnu"

define void @copy(ptr %to, ptr %from) "seedpoint-prepared" {
  %lanes = load <vscale x 2 x ptr addrspace(1)>, ptr %from
  ret void
}
