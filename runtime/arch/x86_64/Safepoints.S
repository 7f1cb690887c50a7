// The macros that arch/Safepoints.inc is written in, for x86-64.
#include "arch/Assembly.inc"

// The Frame is at the stack pointer, and the return address at \size above it.
.macro ENTER size
  subq $\size, %rsp
  .cfi_adjust_cfa_offset \size
  movq \size(%rsp), %r11
  movq %r11, 0(%rsp)
  leaq \size + 8(%rsp), %r11
  movq %r11, 8(%rsp)
  movq %rbp, 16(%rsp)
  movq %rbx, 24(%rsp)
.endm

.macro LEAVE size
  addq $\size, %rsp
  .cfi_adjust_cfa_offset -\size
  ret
.endm

// preserve_most keeps every general register but r11 and a result.
.macro CALL_PRESERVING target, frame, result
  ENTER 104
  .set place, 32
  .irp register, rcx, rdx, rsi, rdi, r8, r9, r10
  movq %\register, place(%rsp)
  .set place, place + 8
  .endr
  .if !\result
  movq %rax, 88(%rsp)
  .endif
  movq %rsp, \frame
  call \target
  .set place, 32
  .irp register, rcx, rdx, rsi, rdi, r8, r9, r10
  movq place(%rsp), %\register
  .set place, place + 8
  .endr
  .if !\result
  movq 88(%rsp), %rax
  .endif
  LEAVE 104
.endm

.macro CALL_PLAIN target, frame
  ENTER 40
  movq %rsp, \frame
  call \target
  LEAVE 40
.endm

// Returns, unless the thread's SlotBuffer is full or missing.
.macro APPEND_SLOT
  movq SeedpointSlotBuffer@gottpoff(%rip), %r11
  movq %rax, -8(%rsp)
  movq %fs:(%r11), %rax
  cmpq %fs:8(%r11), %rax
  je 1f
  movq %rdi, (%rax)
  addq $8, %rax
  movq %rax, %fs:(%r11)
  movq -8(%rsp), %rax
  ret
1:
  movq -8(%rsp), %rax
.endm

#define ARGUMENT_0 %rdi
#define ARGUMENT_1 %rsi
#define ARGUMENT_2 %rdx

#include "arch/Safepoints.inc"
