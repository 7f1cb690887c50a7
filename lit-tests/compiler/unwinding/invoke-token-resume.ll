; A cleanup with a token landing pad uses a managed pointer and resumes unwinding.
; RUN: not seedpoint cc -c %s -o %t 2>&1 | FileCheck %s
; CHECK: error: {{.*}}a landing pad has the type 'token'
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define internal i64 @inner(ptr addrspace(1) %p) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %fine unwind label %cleanup
fine:
  ret i64 0
cleanup:
  %lp = landingpad token cleanup
  store i64 1, ptr addrspace(1) %p
  resume token %lp
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %r = invoke i64 @inner(ptr addrspace(1) %a) to label %fine unwind label %caught
fine:
  ret i64 %r
caught:
  %lp = landingpad token catch ptr null
  %v = load i64, ptr addrspace(1) %b
  ret i64 %v
}
