; An invoke with the usual { ptr, i32 } landing pad; a managed pointer is used in the handler.
; RUN: %run_ir_case %t 64 %s
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr) "gc-leaf-function"
declare void @__cxa_end_catch() "gc-leaf-function"

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %fine unwind label %caught
fine:
  ret i64 0
caught:
  %lp = landingpad { ptr, i32 } catch ptr null
  %ex = extractvalue { ptr, i32 } %lp, 0
  %payload = call ptr @__cxa_begin_catch(ptr %ex)
  call void @__cxa_end_catch()
  %v = load i64, ptr addrspace(1) %a
  ret i64 %v
}
