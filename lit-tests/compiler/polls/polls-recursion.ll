; Every cycle of calls polls once, and nothing else does.
; RUN: %opt -passes=seedpoint-polls -S %s | FileCheck %s --implicit-check-not='call void @sp_safepoint'

@type = external global i8
declare ptr addrspace(1) @sp_alloc(ptr, i64)
declare void @unknown()
declare i32 @puts(ptr)

; The path that ends the recursion has no poll.
; CHECK-LABEL: @direct(
; CHECK: deeper:
; CHECK-NEXT: call void @sp_safepoint
define internal void @direct(i1 %c) {
  br i1 %c, label %deeper, label %done
deeper:
  call void @direct(i1 %c)
  call void @direct(i1 %c)
  br label %done
done:
  ret void
}

; One poll breaks the cycle, in whichever of the two.
; CHECK-LABEL: @ping(
; CHECK: call void @sp_safepoint
define internal void @ping() {
  musttail call void @pong()
  ret void
}
define internal void @pong() {
  musttail call void @ping()
  ret void
}

; CHECK-LABEL: @indirect(
; CHECK-NEXT: call void @sp_safepoint
define void @indirect(ptr %f) {
  call void %f(ptr %f)
  ret void
}

; Another file may call back. The function that it can reach is the one to poll.
; CHECK-LABEL: @helper(
define internal void @helper() {
  call void @unknown()
  ret void
}
; CHECK-LABEL: @across_files(
; CHECK-NEXT: call void @sp_safepoint
define void @across_files() {
  call void @helper()
  ret void
}

; CHECK-LABEL: @calls_library(
define void @calls_library(ptr %text) {
  call i32 @puts(ptr %text)
  ret void
}

; CHECK-LABEL: @allocates_on_every_path(
define internal void @allocates_on_every_path(i1 %c) {
  br i1 %c, label %deeper, label %done
deeper:
  call void @allocates_on_every_path(i1 %c)
  br label %done
done:
  call ptr addrspace(1) @sp_alloc(ptr @type, i64 0)
  ret void
}

; CHECK-LABEL: @main(
define i32 @main() {
  call void @unknown()
  ret i32 0
}
