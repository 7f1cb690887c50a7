// A hand-managed function returns to one of these in place of its foreign
// caller. threads/Returns.cpp says why.
#include "arch/Offsets.h"

// Says that the return address is stored at *q + q, where q is 8 less than the
// address that was returned to. That is DW_CFA_expression with DW_OP_breg,
// DW_OP_deref, DW_OP_breg and DW_OP_plus.
.macro DETOUR_RETURN_RULE column
  .cfi_escape 0x10, \column, 6, 0x70 + \column, 0x78, 0x06, 0x70 + \column, 0x78, 0x22
.endm

// Says that the caller's stack pointer is the CFA less 8, as .cfi_val_offset
// would if LLVM 19 had it: DW_CFA_val_expression with DW_OP_lit8, DW_OP_minus.
.macro DETOUR_STACK_RULE column
  .cfi_escape 0x16, \column, 2, 0x38, 0x1c
.endm

// A detour starts with the distance to the word that holds the true return
// address. Its frame is empty, but an unwinder tells frames apart by the CFA.
  .globl seedpointDetours
  .hidden seedpointDetours
  .p2align 5
seedpointDetours:
  .cfi_startproc
  .cfi_def_cfa_offset 8
  DETOUR_STACK_RULE STACK_COLUMN
  .set index, 0
  .rept DETOURS
  DETOUR_RETURN_RULE RETURN_COLUMN
  .quad seedpointDetourEnds + 8 * index - .
  .cfi_remember_state
  FETCH_RETURN_AND_LEAVE
  .p2align 5
  .cfi_restore_state
  .set index, index + 1
  .endr
  .cfi_endproc
