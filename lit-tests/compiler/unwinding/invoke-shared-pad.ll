; Two invokes merge derived pointers into one pad, and a wide result comes from an invoke.
; RUN: %run_ir_case %t ca %s
declare void @may_collect()
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define [5 x ptr addrspace(1)] @five(ptr addrspace(1) %p) noinline {
  call void @may_collect()
  %all = insertvalue [5 x ptr addrspace(1)] zeroinitializer, ptr addrspace(1) %p, 4
  ret [5 x ptr addrspace(1)] %all
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) personality ptr @__gxx_personality_v0 {
entry:
  %far = mul i64 %n, 4096
  %pa = getelementptr i8, ptr addrspace(1) %a, i64 %far
  %all = invoke [5 x ptr addrspace(1)] @five(ptr addrspace(1) %b) to label %second unwind label %caught
second:
  call void @may_collect()
  %last = extractvalue [5 x ptr addrspace(1)] %all, 4
  %pb = getelementptr i8, ptr addrspace(1) %last, i64 %far
  invoke void @may_throw() to label %fine unwind label %caught
fine:
  ret i64 0
caught:
  %p = phi ptr addrspace(1) [ %pa, %entry ], [ %pb, %second ]
  %pad = landingpad { ptr, i32 } catch ptr null
  call void @may_collect()
  %q = getelementptr i8, ptr addrspace(1) %p, i64 -4080
  %v = load i64, ptr addrspace(1) %q
  ret i64 %v
}
