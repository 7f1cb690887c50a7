// The stubs that make a call across the boundary with foreign code. Each takes
// its target in r10, and passes on whatever arguments and result there are.
// threads/Transitions.cpp says what they do and why it is correct.
#include "arch/Assembly.inc"
#include "arch/Offsets.h"

// A frame is the saved argument registers, a word of padding and a Transition.
#define RECORD (8 * TRANSITION_ARGUMENT_WORDS)
#define FRAME (RECORD + TRANSITION_BYTES)

.macro OPEN_FRAME
  .cfi_personality 0x1b, seedpointUnwindTransition
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  pushq %rbx
  .cfi_def_cfa_offset 24
  .cfi_offset %rbx, -24
  subq $(FRAME - 24), %rsp
  .cfi_def_cfa_offset FRAME
.endm

.macro CLOSE_FRAME exit:vararg
  .cfi_remember_state
  addq $(FRAME - 24), %rsp
  .cfi_def_cfa %rsp, 24
  popq %rbx
  .cfi_def_cfa_offset 16
  .cfi_restore %rbx
  popq %rbp
  .cfi_def_cfa_offset 8
  .cfi_restore %rbp
  \exit
  .cfi_restore_state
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

// The usual call, to a target that is known to be foreign by a thread with
// nothing to attend to, is made here. It keeps the Thread in rbx, and its state
// word in rbp.
  .p2align 6
BEGIN sp_call
  OPEN_FRAME
  imull $CALLEE_CACHE_MULTIPLIER, %r10d, %r11d
  shrl $(32 - CALLEE_CACHE_BITS), %r11d
  leaq SeedpointCalleeCache(%rip), %rbx
  cmpq (%rbx, %r11, 8), %r10
  jne .Lnot_foreign
  movq SeedpointThisThread@gottpoff(%rip), %rbx
  movq %fs:(%rbx), %rbx
  testq %rbx, %rbx
  jz .Lgeneral
  movq THREAD_STATE(%rbx), %r11
  orq THREAD_REQUESTS(%rbx), %r11
  orq THREAD_SWITCHING(%rbx), %r11
  jnz .Lgeneral

  leaq seedpointAbandonCall(%rip), %rbp
  movq %rbp, RECORD + TRANSITION_ROUTINE(%rsp)
  movq THREAD_CLEANUP_LIST(%rbx), %r11
  movq (%r11), %rbp
  movq %rbp, RECORD + TRANSITION_PREVIOUS(%rsp)
  leaq RECORD(%rsp), %rbp
  movq %rbp, (%r11)
  movq THREAD_MUTATOR(%rbx), %r11
  movl $1, MUTATOR_OUTSIDE(%r11)
  movq MUTATOR_TOP(%r11), %r11
  movq %r11, THREAD_LAST_TOP(%rbx)
  incq %rbp
  movq %rbp, THREAD_STATE(%rbx)

  call *%r10

  // The target may have switched stacks, and another thread have come back.
  movq SeedpointThisThread@gottpoff(%rip), %r11
  cmpq %fs:(%r11), %rbx
  jne .Lreturn_slowly
  cmpq %rbp, THREAD_STATE(%rbx)
  jne .Lreturn_slowly
  movq $0, THREAD_STATE(%rbx)
  cmpl $0, THREAD_REQUESTS(%rbx)
  jne .Lreturn_slowly
  movq THREAD_MUTATOR(%rbx), %r11
  movl $0, MUTATOR_OUTSIDE(%r11)
  movq THREAD_CLEANUP_LIST(%rbx), %r11
  movq RECORD + TRANSITION_PREVIOUS(%rsp), %rbp
  movq %rbp, (%r11)
  CLOSE_FRAME ret

.Lreturn_slowly:
  ASK seedpointEndCall
  RESTORE %rsp
  CLOSE_FRAME ret

.Lswitch:
  SWITCH seedpointBeginCall

.Lnot_foreign:
  testq %r10, %r10
  js .Lswitch
  movq (%rbx, %r11, 8), %r11
  notq %r11
  cmpq %r11, %r10
  jne .Lgeneral
  CLOSE_FRAME jmp *%r10

.Lgeneral:
  CROSS seedpointBeginCall, seedpointEndCall, 0
END sp_call

STUB sp_call_stack, seedpointBeginCall, seedpointEndCall, 1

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
SWITCH_STUB sp_swapcontext, movq swapcontext@GOTPCREL(%rip), %r10

  .globl seedpointCallbacksBegin, seedpointCallbacksEnd
  .hidden seedpointCallbacksBegin, seedpointCallbacksEnd
seedpointCallbacksBegin:
STUB sp_callback, seedpointBeginCallback, seedpointEndCallback, 0
STUB sp_callback_stack, seedpointBeginCallback, seedpointEndCallback, 1
seedpointCallbacksEnd:
