// A hand-managed function returns to one of these in place of its foreign
// caller. threads/Returns.cpp says why.
#include "arch/Assembly.inc"
#include "arch/Offsets.h"

// A detour starts with the distance to the word that holds the true return
// address. Its frame is empty, but an unwinder tells frames apart by the CFA.
  .globl seedpointDetours
  .hidden seedpointDetours
  .p2align 5
seedpointDetours:
  .cfi_startproc
  .cfi_def_cfa_offset 8
  DETOUR_STACK_RULE 31
  .set index, 0
  .rept DETOURS
  DETOUR_RETURN_RULE 30
  .quad seedpointDetourEnds + 8 * index - .
  adrp x17, seedpointDetourEnds + 8 * index
  ldr x30, [x17, #:lo12:seedpointDetourEnds + 8 * index]
  .cfi_restore x30
  b leaveAndReturn
  .p2align 5
  .set index, index + 1
  .endr
  .cfi_endproc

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
