// Under a schedule every poll and allocation takes its slow path, and nearly all
// are in quiet contexts. On x86-64 these entry points do for those what
// schedule::dismiss and allocate would, in half the instructions: compiled C++
// would have to save twice as many registers. They pass anything else to
// arch/Safepoints.inc, with nothing changed.
#include "arch/Assembly.inc"
#include "arch/x86_64/QuietLayout.h"

.macro LOAD_THREAD_LOCAL name, to
  movq \name@gottpoff(%rip), \to
  movq %fs:(\to), \to
  testq \to, \to
.endm

// Both are leaves, so the red zone is theirs.
.macro SAVE
  movq %rcx, -8(%rsp)
  movq %rdx, -16(%rsp)
  movq %r8, -24(%rsp)
  movq %r9, -32(%rsp)
.endm

.macro RESTORE
  movq -8(%rsp), %rcx
  movq -16(%rsp), %rdx
  movq -24(%rsp), %r8
  movq -32(%rsp), %r9
.endm

// Takes the schedule's Thread in r11. Unless the safepoint can be dismissed, it
// goes to \decline. Leaves the Thread in rdx.
.macro CHECK_QUIET decline
  movq SCHEDULE_CACHES(%r11), %r8
  movq %rsp, %r9
  movq (%rsp), %rax
  movq %rax, %rdx
  cmpl $1, SCHEDULE_DEPTH(%r11)
  je 1f
  .rept CALLER_FRAMES
  imulq .Lmultiplier(%rip), %rdx
  movl %eax, %ecx
  andl $(SHAPE_COUNT - 1), %ecx
  shlq $16, %rax
  xorq (%r8, %rcx, 8), %rax
  addq %rax, %r9
  cmpq $0xffff, %rax
  ja \decline
  movq (%r9), %rax
  addq %rax, %rdx
  .endr
1:
  imulq .Lmultiplier(%rip), %rdx
  movq %rdx, %rcx
  shrq $(64 - QUIET_BITS), %rcx
  cmpq %rdx, SHAPE_COUNT * 8(%r8, %rcx, 8)
  jne \decline

  movq SCHEDULE_SAFEPOINTS(%r11), %rcx
  incq %rcx
  cmpq %rcx, SCHEDULE_NEXT_CHOSEN(%r11)
  je \decline
  LOAD_THREAD_LOCAL SeedpointThisThread, %rdx
  jz \decline
  movl THREAD_INHIBITED(%rdx), %ecx
  orq THREAD_STATE(%rdx), %rcx
  jnz \decline
.endm

  .text
  .globl sp_poll_slow
  .type sp_poll_slow, %function
  .p2align 6
sp_poll_slow:
  .cfi_startproc
  endbr64
  movq sp_mutator_v1@gottpoff(%rip), %r11
  cmpl $POLL_TO_COUNT, %fs:MUTATOR_POLL(%r11)
  jne seedpointPollEntry
  LOAD_THREAD_LOCAL SeedpointScheduleThread, %r11
  jz seedpointPollEntry
  SAVE
  movq %rax, -40(%rsp)
  CHECK_QUIET .Lpoll_declined
  incq SCHEDULE_SAFEPOINTS(%r11)
  incq SCHEDULE_POLLS(%r11)
  movq -40(%rsp), %rax
  RESTORE
  ret
.Lpoll_declined:
  movq -40(%rsp), %rax
  RESTORE
  jmp seedpointPollEntry
  .cfi_endproc
  .size sp_poll_slow, . - sp_poll_slow

// The compiler calls this only with a type that it could allocate inline. So
// only the length, in rsi, can make the size overflow.
  .globl sp_alloc_slow
  .type sp_alloc_slow, %function
  .p2align 6
sp_alloc_slow:
  .cfi_startproc
  endbr64
  LOAD_THREAD_LOCAL SeedpointScheduleThread, %r11
  jz seedpointAllocateEntry
  SAVE
  CHECK_QUIET .Lallocation_declined

  // rax is the object's start, rcx its size and r9 its end.
  movq TYPE_HEAD_SIZE(%rdi), %rcx
  cmpq $0, TYPE_ELEMENT_SIZE(%rdi)
  jne .Larray_size
.Lsized:
  addq $15, %rcx
  andq $-8, %rcx
  movq sp_mutator_v1@gottpoff(%rip), %r8
  cmpl $POLL_TO_COUNT, %fs:MUTATOR_POLL(%r8)
  jne .Lallocation_declined
  movq %fs:MUTATOR_TOP(%r8), %rax
  leaq (%rax, %rcx), %r9
  cmpq THREAD_BUFFER_LIMIT(%rdx), %r9
  ja .Lallocation_declined
  LOAD_THREAD_LOCAL SeedpointThisRecorder, %rdx
  jz .Lno_recorder
  movq RECORDER_ROOM(%rdx), %r8
  subq $1, %r8
  jb .Lallocation_declined
  shlq $SITE_SHIFT, %r8
  addq %rdx, %r8
  movq %rax, RECORDER_SITES + SITE_BEGIN(%r8)
  movq %rcx, RECORDER_SITES + SITE_BYTES(%r8)
  movq %rdi, RECORDER_SITES + SITE_TYPE(%r8)
  movq (%rsp), %xmm0
  movq %xmm0, RECORDER_SITES + SITE_PC(%r8)
  // The site counts only once it is whole, since another thread may fork.
  decq RECORDER_ROOM(%rdx)

.Lgranted:
  incq SCHEDULE_SAFEPOINTS(%r11)
  addq %rcx, SCHEDULE_BYTES(%r11)
  addq $8, %rax
  movq %rax, %rcx
  xorps %xmm0, %xmm0
1:
  movups %xmm0, (%rcx)
  movups %xmm0, 16(%rcx)
  addq $32, %rcx
  cmpq %r9, %rcx
  jb 1b
  cmpq $0, TYPE_ELEMENT_SIZE(%rdi)
  jne .Larray_headers
  movq %rdi, -8(%rax)
.Lwritten:
  movq sp_mutator_v1@gottpoff(%rip), %r8
  movq %r9, %fs:MUTATOR_TOP(%r8)
  RESTORE
  ret

.Larray_size:
  cmpq $INLINE_MAX_BYTES, %rsi
  ja .Lallocation_declined
  movq TYPE_ELEMENT_SIZE(%rdi), %rax
  imulq %rsi, %rax
  leaq 8(%rcx, %rax), %rcx
  cmpq $(INLINE_MAX_BYTES - 8), %rcx
  jbe .Lsized
  jmp .Lallocation_declined
.Larray_headers:
  leaq LENGTH_TAG(, %rsi, 8), %rcx
  movq %rcx, -8(%rax)
  leaq HEADER_ARRAY(%rdi), %rcx
  movq %rcx, (%rax)
  addq $8, %rax
  jmp .Lwritten
.Lno_recorder:
  cmpb $0, SeedpointRecording(%rip)
  je .Lgranted
.Lallocation_declined:
  RESTORE
  jmp seedpointAllocateEntry
  .cfi_endproc
  .size sp_alloc_slow, . - sp_alloc_slow

  .section .rodata
  .p2align 3
.Lmultiplier:
  .quad KEY_MULTIPLIER
