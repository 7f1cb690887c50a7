// The parts of arch/Detours.inc that are x86-64's own.
#include "arch/Assembly.inc"

#define STACK_COLUMN 7
#define RETURN_COLUMN 16

.macro FETCH_RETURN_AND_LEAVE
  pushq seedpointDetourEnds + 8 * index(%rip)
  .cfi_restore %rsp
  .cfi_offset 16, -8
  jmp leaveAndReturn
.endm

#include "arch/Detours.inc"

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
