// The parts of arch/Detours.inc that are AArch64's own.
#include "arch/Assembly.inc"

#define STACK_COLUMN 31
#define RETURN_COLUMN 30

.macro FETCH_RETURN_AND_LEAVE
  adrp x17, seedpointDetourEnds + 8 * index
  ldr x30, [x17, #:lo12:seedpointDetourEnds + 8 * index]
  .cfi_restore x30
  b leaveAndReturn
.endm

#include "arch/Detours.inc"

// Keeps the results.
leaveAndReturn:
  .cfi_startproc
  stp x29, x30, [sp, #-32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  stp x0, x1, [sp, #16]
  bl seedpointEndDetour
  ldp x0, x1, [sp, #16]
  ldp x29, x30, [sp], #32
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  ret
  .cfi_endproc
