; An invoke with a token landing pad; a managed pointer is used in the handler.
; RUN: not seedpoint cc -c %s -o %t 2>&1 | FileCheck %s
; CHECK: error: {{.*}}a landing pad has the type 'token'
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %fine unwind label %caught
fine:
  ret i64 0
caught:
  %lp = landingpad token catch ptr null
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
