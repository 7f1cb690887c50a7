// The entry points that C++ cannot express.
//
// Some hand their caller's Frame (unwind/UnwindRule.h) to a function in
// Safepoints.cpp, so that a safepoint is known by the program's own call, and a
// stack walk starts there. The three that compiled code calls on its cold paths
// also keep the registers of LLVM's preserve_most convention.
.macro BEGIN name
  .text
  .globl \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

#if defined(__x86_64__)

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

#elif defined(__aarch64__)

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
.variant_pcs sp_barrier_slow

#endif

.macro PLAIN name, target, frame
  BEGIN \name
  CALL_PLAIN \target, \frame
  END \name
.endm

#if defined(__x86_64__)
// QuietEntries.S has the public names, and jumps here with all else.
#define sp_poll_slow seedpointPollEntry
#define sp_alloc_slow seedpointAllocateEntry
.hidden sp_poll_slow, sp_alloc_slow
#endif

BEGIN sp_poll_slow
  CALL_PRESERVING seedpointPoll, ARGUMENT_0, 0
END sp_poll_slow

BEGIN sp_alloc_slow
  CALL_PRESERVING seedpointAllocate, ARGUMENT_2, 1
END sp_alloc_slow

BEGIN sp_barrier_slow
  APPEND_SLOT
  CALL_PRESERVING seedpointRememberSlot, ARGUMENT_1, 0
END sp_barrier_slow

PLAIN sp_safepoint, seedpointPoll, ARGUMENT_0
PLAIN sp_alloc, seedpointAllocate, ARGUMENT_2
PLAIN sp_collect, seedpointCollect, ARGUMENT_1
PLAIN sp_weak_new, seedpointNewWeak, ARGUMENT_1
PLAIN sp_ephemeron_new, seedpointNewEphemeron, ARGUMENT_2
PLAIN sp_blocking_enter, seedpointEnterBlocking, ARGUMENT_0

.section .note.GNU-stack, "", %progbits
