// The macros that arch/Safepoints.inc is written in, for AArch64.
#include "arch/Assembly.inc"

// The frame record is at the stack pointer, and the Frame just above it.
.macro ENTER size
  mov x16, sp
  stp x29, x30, [sp, #-\size]!
  .cfi_def_cfa_offset \size
  .cfi_offset x29, -\size
  .cfi_offset x30, 8 - \size
  stp x30, x16, [sp, #16]
  stp x29, x19, [sp, #32]
  mov x29, sp
.endm

.macro LEAVE size
  ldp x29, x30, [sp], #\size
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  ret
.endm

// preserve_most keeps x9 to x15 as well as the usual registers.
.macro CALL_PRESERVING target, frame, result
  ENTER 112
  stp x9, x10, [sp, #48]
  stp x11, x12, [sp, #64]
  stp x13, x14, [sp, #80]
  str x15, [sp, #96]
  add \frame, sp, #16
  bl \target
  ldp x9, x10, [sp, #48]
  ldp x11, x12, [sp, #64]
  ldp x13, x14, [sp, #80]
  ldr x15, [sp, #96]
  LEAVE 112
.endm

.macro CALL_PLAIN target, frame
  ENTER 48
  add \frame, sp, #16
  bl \target
  LEAVE 48
.endm

// Returns, unless the thread's SlotBuffer is full or missing.
.macro APPEND_SLOT
  adrp x16, :gottprel:SeedpointSlotBuffer
  ldr x16, [x16, #:gottprel_lo12:SeedpointSlotBuffer]
  mrs x17, tpidr_el0
  add x16, x16, x17
  ldp x17, x1, [x16]
  cmp x17, x1
  b.eq 1f
  str x0, [x17], #8
  str x17, [x16]
  ret
1:
.endm

#define ARGUMENT_0 x0
#define ARGUMENT_1 x1
#define ARGUMENT_2 x2

// Tells the dynamic linker not to bind these lazily, which would lose x9.
.variant_pcs sp_poll_slow
.variant_pcs sp_alloc_slow
.variant_pcs sp_alloc_unfilled
.variant_pcs sp_barrier_slow

#include "arch/Safepoints.inc"
