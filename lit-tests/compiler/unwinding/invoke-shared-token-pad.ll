; Two invokes share one token landing pad and merge different managed pointers into it.
; RUN: not seedpoint cc -c %s -o %t 2>&1 | FileCheck %s
; CHECK: error: {{.*}}a landing pad has the type 'token'
declare void @may_collect()
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_collect() to label %second unwind label %caught
second:
  invoke void @may_throw() to label %fine unwind label %caught
fine:
  ret i64 0
caught:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %b, %second ]
  %lp = landingpad token catch ptr null
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}
