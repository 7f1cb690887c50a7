// Calls on another stack, or with more state saved: see arch/Transition.h.
#include "arch/Assembly.inc"

.macro OPEN_FRAME
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
.endm

.macro CALL_FUNCTION
  mov x16, x0
  mov x0, x1
  blr x16
.endm

.macro CLOSE_FRAME
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  ret
.endm

.hidden seedpointOnStack
BEGIN seedpointOnStack
  OPEN_FRAME
  mov sp, x2
  CALL_FUNCTION
  CLOSE_FRAME
END seedpointOnStack

// Arguments and results are in q0 to q7.
.macro VECTORS instruction
  \instruction q0, q1, [sp]
  \instruction q2, q3, [sp, #32]
  \instruction q4, q5, [sp, #64]
  \instruction q6, q7, [sp, #96]
.endm

.hidden seedpointKeepVectors
BEGIN seedpointKeepVectors
  OPEN_FRAME
  sub sp, sp, #128
  VECTORS stp
  CALL_FUNCTION
  VECTORS ldp
  CLOSE_FRAME
END seedpointKeepVectors
