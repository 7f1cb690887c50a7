; The checker finds each kind of recursion that has no poll, and accepts it once
; polls are placed.
; RUN: split-file %s %t
; RUN: for kind in direct mutual indirect across-files sometimes; do \
; RUN:   not %opt -passes=seedpoint-statepoints,seedpoint-verify -disable-output %t/$kind.ll 2>&1 \
; RUN:     | FileCheck %s && \
; RUN:   %opt -passes=seedpoint,seedpoint-verify -disable-output %t/$kind.ll || exit; done
; CHECK: error: {{.*}}a recursion has no safepoint

;--- direct.ll
define internal void @f(i1 %c) {
  br i1 %c, label %deeper, label %done
deeper:
  call void @f(i1 %c)
  br label %done
done:
  ret void
}

;--- mutual.ll
define internal void @ping() {
  musttail call void @pong()
  ret void
}
define internal void @pong() {
  musttail call void @ping()
  ret void
}

;--- indirect.ll
@self = global ptr @f
define internal void @f() {
  %callee = load ptr, ptr @self
  call void %callee()
  ret void
}

;--- across-files.ll
declare void @elsewhere()
define internal void @helper() {
  call void @elsewhere()
  ret void
}
define void @f() {
  call void @helper()
  ret void
}

;--- sometimes.ll
declare void @sp_safepoint()
define internal void @f(i1 %c, i1 %d) {
  br i1 %c, label %polls, label %test
polls:
  call void @sp_safepoint()
  br label %test
test:
  br i1 %d, label %deeper, label %done
deeper:
  call void @f(i1 %c, i1 %d)
  br label %done
done:
  ret void
}
