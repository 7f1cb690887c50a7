// The stubs that make a call across the boundary with foreign code. Each takes
// its target in x15, and passes on whatever arguments and result there are.
// threads/Transitions.cpp says what they do and why it is correct.
#include "arch/Assembly.inc"
#include "arch/Offsets.h"

// A frame is the saved argument registers, a word of padding and a Transition.
#define RECORD (8 * TRANSITION_ARGUMENT_WORDS)
#define FRAME (RECORD + TRANSITION_BYTES)

.macro CLOSE_FRAME exit:vararg
  .cfi_remember_state
  ldp x29, x30, [sp, #FRAME - 16]
  add sp, sp, #FRAME
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  \exit
  .cfi_restore_state
.endm

.macro REGISTERS pair, single, base
  \pair x0, x1, [\base]
  \pair x2, x3, [\base, #16]
  \pair x4, x5, [\base, #32]
  \pair x6, x7, [\base, #48]
  \single x8, [\base, #64]
.endm

// Hands the Transition to a function that touches no vector register.
.macro ASK function
  REGISTERS stp, str, sp
  add x0, sp, #RECORD
  bl \function
.endm

// If \begin answers false, the target is jumped to as if the stub had never
// been called.
.macro CROSS begin, end, copies
  .cfi_personality 0x1b, seedpointUnwindTransition
  sub sp, sp, #FRAME
  .cfi_def_cfa_offset FRAME
  stp x29, x30, [sp, #FRAME - 16]
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  str x19, [sp, #FRAME - 24]
  add x29, sp, #FRAME - 16
  str x15, [sp, #RECORD + TRANSITION_TARGET]
  ASK \begin
  ldr x15, [sp, #RECORD + TRANSITION_TARGET]
  and x17, x15, #0xffffffffffff
  tbnz w0, #0, 1f
  REGISTERS ldp, ldr, sp
  CLOSE_FRAME br x17
1:
  .if \copies
  .cfi_def_cfa x29, 16
  mov x9, sp
  ubfx x10, x15, #48, #15
  sub x11, x9, x10, lsl #3
  and sp, x11, #-64
  add x11, x29, #16
2:
  subs x10, x10, #1
  ldr x12, [x11, x10, lsl #3]
  str x12, [sp, x10, lsl #3]
  b.hi 2b
  REGISTERS ldp, ldr, x9
  blr x17
  sub sp, x29, #FRAME - 16
  .cfi_def_cfa sp, FRAME
  .else
  REGISTERS ldp, ldr, sp
  blr x17
  .endif
  ASK \end
  REGISTERS ldp, ldr, sp
  CLOSE_FRAME ret
.endm

// LLVM passes a `nest` argument in x15 from version 21 on, and in x18 before.
// Lazy binding would lose either, and .variant_pcs rules that out.
.macro STUB name, begin, end, copies
  .variant_pcs \name
  BEGIN \name
.L\name:
  CROSS \begin, \end, \copies
  END \name

  .variant_pcs \name\()_x18
  BEGIN \name\()_x18
  mov x15, x18
  b .L\name
  END \name\()_x18
.endm

STUB sp_call, seedpointBeginCall, seedpointEndCall, 0

BEGIN sp_blocking
  mov x15, x0
  mov x0, x1
  CROSS seedpointBeginBlocking, seedpointEndCall, 0
END sp_blocking

BEGIN sp_stack_switch
  mov x15, x0
  mov x0, x1
  CROSS seedpointBeginSwitch, seedpointEndSwitch, 0
END sp_stack_switch

BEGIN sp_swapcontext
  adrp x15, :got:swapcontext
  ldr x15, [x15, :got_lo12:swapcontext]
  CROSS seedpointBeginSwitch, seedpointEndSwitch, 0
END sp_swapcontext

#include "arch/Transitions.inc"
