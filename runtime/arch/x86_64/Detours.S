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
  DETOUR_STACK_RULE 7
  .set index, 0
  .rept DETOURS
  DETOUR_RETURN_RULE 16
  .quad seedpointDetourEnds + 8 * index - .
  pushq seedpointDetourEnds + 8 * index(%rip)
  .cfi_remember_state
  .cfi_restore %rsp
  .cfi_offset 16, -8
  jmp leaveAndReturn
  .p2align 5
  .cfi_restore_state
  .set index, index + 1
  .endr
  .cfi_endproc

// Keeps the results, and the registers that the Microsoft convention preserves.
leaveAndReturn:
  .cfi_startproc
  .irp register, rax, rdx, rsi, rdi, rcx
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .endr
  call seedpointEndDetour
  .irp register, rcx, rdi, rsi, rdx, rax
  popq %\register
  .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_endproc
