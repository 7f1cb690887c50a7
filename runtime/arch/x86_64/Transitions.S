// The stubs that make a call across the boundary with foreign code. Each takes
// its target in r10, and passes on whatever arguments and result there are.
// threads/Transitions.cpp says what they do and why it is correct.
#include "arch/Assembly.inc"
#include "arch/Offsets.h"

#define RECORD SP_STUB_RECORD
#define FRAME SP_STUB_FRAME
#define PERSONALITY .cfi_personality 0x1b, seedpointUnwindTransition

.macro OPEN_FRAME
  PERSONALITY
  SP_OPEN_FRAME
.endm

.macro CLOSE_FRAME exit:vararg
  SP_CLOSE_FRAME(\exit)
.endm

.macro SAVE
  .set place, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  movq %\register, place(%rsp)
  .set place, place + 8
  .endr
.endm

.macro RESTORE base
  .set place, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  movq place(\base), %\register
  .set place, place + 8
  .endr
.endm

// Hands the Transition to a function that touches no vector register.
.macro ASK function
  SAVE
  leaq RECORD(%rsp), %rdi
  call \function
.endm

// The way that serves every case. If \begin answers false, the target is jumped
// to as if the stub had never been called.
.macro CROSS begin, end, copies
  movq %r10, RECORD + TRANSITION_TARGET(%rsp)
  ASK \begin
  movq RECORD + TRANSITION_TARGET(%rsp), %r10
  shlq $16, %r10
  shrq $16, %r10
  testb %al, %al
  jnz 1f
  RESTORE %rsp
  CLOSE_FRAME jmp *%r10
1:
  .if \copies
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movzwl RECORD + TRANSITION_TARGET + 6(%rbp), %ecx
  andl $0x7fff, %ecx
  shll $3, %ecx
  subq %rcx, %rsp
  andq $-64, %rsp
2:
  movq FRAME - 8(%rbp, %rcx), %rax
  movq %rax, -8(%rsp, %rcx)
  subl $8, %ecx
  ja 2b
  RESTORE %rbp
  call *%r10
  movq %rbp, %rsp
  .cfi_def_cfa_register %rsp
  .else
  RESTORE %rsp
  call *%r10
  .endif
.Lend\@:
  ASK \end
  RESTORE %rsp
  CLOSE_FRAME ret
.endm

// A call that switches stacks has at most three words of arguments and two of
// results. The processor would predict that the stub returns to where it was
// last called from, which is on the other stack. So it leaves by a jump, unless
// a shadow stack is counting the returns.
.macro SWITCH begin
  movq %r10, RECORD + TRANSITION_TARGET(%rsp)
  movq %rdi, (%rsp)
  movq %rsi, %rbx
  movq %rdx, %rbp
  leaq RECORD(%rsp), %rdi
  call \begin
  movq RECORD + TRANSITION_TARGET(%rsp), %r10
  btrq $63, %r10
  movq (%rsp), %rdi
  movq %rbx, %rsi
  movq %rbp, %rdx
  testb %al, %al
  jz 2f
  call *%r10
  movq %rax, %rbx
  movq %rdx, %rbp
  leaq RECORD(%rsp), %rdi
  call seedpointEndSwitch
  movq %rbx, %rax
  movq %rbp, %rdx
  xorl %ecx, %ecx
  rdsspq %rcx
  testq %rcx, %rcx
  jnz 1f
  CLOSE_FRAME RETURN_BY_JUMP
1:
  CLOSE_FRAME ret
2:
  CLOSE_FRAME jmp *%r10
.endm

.macro RETURN_BY_JUMP
  popq %rcx
  .cfi_def_cfa_offset 0
  .cfi_register %rip, %rcx
  notrack jmp *%rcx
.endm

.macro STUB name, begin, end, copies
  BEGIN \name
  OPEN_FRAME
  CROSS \begin, \end, \copies
  END \name
.endm

#define FIND_THREAD movq sp_thread_v1@gottpoff(%rip), %r11
#define FIND_MUTATOR movq SP_THREAD_MUTATOR(%rbx), %r11
#define MUTATOR(offset) offset(%r11)

  .p2align 6
BEGIN sp_call
  PERSONALITY
  SP_QUICK_CALL(FIND_THREAD, %fs:(%r11), FIND_MUTATOR, MUTATOR)
  testq %r10, %r10
  js .Lswitch
  CROSS seedpointBeginCall, seedpointEndCall, 0
.Lswitch:
  SWITCH seedpointBeginCall
END sp_call

// It is jumped to, and so takes over a frame.
  .text
  .globl sp_quick_return
  .type sp_quick_return, %function
sp_quick_return:
  .cfi_startproc
  PERSONALITY
  .cfi_def_cfa_offset FRAME
  .cfi_offset %rbp, -16
  .cfi_offset %rbx, -24
  endbr64
  ASK seedpointEndCall
  RESTORE %rsp
  CLOSE_FRAME ret
END sp_quick_return

BEGIN sp_quick_unwind
  jmp seedpointUnwindTransition
END sp_quick_unwind

BEGIN sp_blocking
  OPEN_FRAME
  movq %rdi, %r10
  movq %rsi, %rdi
  CROSS seedpointBeginBlocking, seedpointEndCall, 0
END sp_blocking

.macro SWITCH_STUB name, target:vararg
  .p2align 6
  BEGIN \name
  OPEN_FRAME
  \target
  SWITCH seedpointBeginSwitch
  END \name
.endm

.macro FIRST_ARGUMENT
  movq %rdi, %r10
  movq %rsi, %rdi
.endm

SWITCH_STUB sp_stack_switch, FIRST_ARGUMENT
SWITCH_STUB sp_swapcontext, movq SeedpointContextSwapper(%rip), %r10

#include "arch/Transitions.inc"
