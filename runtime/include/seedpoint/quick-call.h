/* The usual foreign call on x86-64: to a target that is known to be foreign, by
 * a thread with nothing to attend to. The runtime's sp_call starts with it. The
 * plugin also puts a copy in each executable, because a jump to a shared
 * library and back costs as much as the rest. So SP_IMAGE_VERSION covers all of
 * this. runtime/threads/Transitions.cpp says why the steps are in this order,
 * and checks each number. */
#ifndef SEEDPOINT_QUICK_CALL_H
#define SEEDPOINT_QUICK_CALL_H

/* A thread-local that points at the thread's record, or is null. An executable
 * defines it too, as it does sp_mutator_v1. */
#define SP_THREAD_SYMBOL "sp_thread_v1"

#define SP_MUTATOR_TOP 0
#define SP_MUTATOR_OUTSIDE 20

#define SP_THREAD_STATE 0
#define SP_THREAD_REQUESTS 8
#define SP_THREAD_CLEANUP_LIST 16
#define SP_THREAD_LAST_TOP 24
#define SP_THREAD_SWITCHING 32
#define SP_THREAD_CALLEES 40
#define SP_THREAD_ABANDON 48
#define SP_THREAD_MUTATOR 56

/* Each entry is a foreign function's address, or the complement of another's.
 */
#define SP_CALLEE_CACHE_BITS 12
#define SP_CALLEE_CACHE_MULTIPLIER 0x61c88647

/* A stub's frame has room for the argument registers, and then its record. That
 * starts with a cleanup of glibc's, and ends with rbx, rbp and the return
 * address. */
#define SP_STUB_FRAME 144
#define SP_STUB_RECORD 64
#define SP_CLEANUP_ROUTINE 0
#define SP_CLEANUP_PREVIOUS 24

/* clang-format off */
#define SP_OPEN_FRAME                                                          \
  pushq %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16;                   \
  pushq %rbx; .cfi_def_cfa_offset 24; .cfi_offset %rbx, -24;                   \
  subq $(SP_STUB_FRAME - 24), %rsp; .cfi_def_cfa_offset SP_STUB_FRAME

#define SP_CLOSE_FRAME(exit)                                                   \
  .cfi_remember_state;                                                         \
  addq $(SP_STUB_FRAME - 24), %rsp; .cfi_def_cfa %rsp, 24;                     \
  popq %rbx; .cfi_def_cfa_offset 16; .cfi_restore %rbx;                        \
  popq %rbp; .cfi_def_cfa_offset 8; .cfi_restore %rbp;                         \
  exit; .cfi_restore_state

/* Calls r10. It keeps the thread's record in rbx and its state word in rbp. In
 * any other case it runs on into what follows, with the frame open. The frame's
 * personality must be sp_quick_unwind, or what that jumps to.
 *
 * `thread` is an operand for sp_thread_v1, and `mutator(offset)` for a field of
 * sp_mutator_v1. Each `find_` prepares its operand, and may use r11. */
#define SP_QUICK_CALL(find_thread, thread, find_mutator, mutator)              \
  SP_OPEN_FRAME;                                                               \
  find_thread;                                                                 \
  movq thread, %rbx;                                                           \
  testq %rbx, %rbx;                                                            \
  jz 3f;                                                                       \
  imull $(SP_CALLEE_CACHE_MULTIPLIER), %r10d, %ebp;                            \
  shrl $(32 - SP_CALLEE_CACHE_BITS), %ebp;                                     \
  movq SP_THREAD_CALLEES(%rbx), %r11;                                          \
  movq (%r11, %rbp, 8), %r11;                                                  \
  xorq %r10, %r11;                                                             \
  movq SP_THREAD_STATE(%rbx), %rbp;                                            \
  orq SP_THREAD_REQUESTS(%rbx), %rbp;                                          \
  orq SP_THREAD_SWITCHING(%rbx), %rbp;                                         \
  orq %r11, %rbp;                                                              \
  jnz 2f;                                                                      \
                                                                               \
  movq SP_THREAD_ABANDON(%rbx), %r11;                                          \
  movq %r11, SP_STUB_RECORD + SP_CLEANUP_ROUTINE(%rsp);                        \
  movq SP_THREAD_CLEANUP_LIST(%rbx), %r11;                                     \
  movq (%r11), %rbp;                                                           \
  movq %rbp, SP_STUB_RECORD + SP_CLEANUP_PREVIOUS(%rsp);                       \
  leaq SP_STUB_RECORD(%rsp), %rbp;                                             \
  movq %rbp, (%r11);                                                           \
  find_mutator;                                                                \
  movl $(1), mutator(SP_MUTATOR_OUTSIDE);                                      \
  movq mutator(SP_MUTATOR_TOP), %r11;                                          \
  movq %r11, SP_THREAD_LAST_TOP(%rbx);                                         \
  incq %rbp;                                                                   \
  movq %rbp, SP_THREAD_STATE(%rbx);                                            \
                                                                               \
  call *%r10;                                                                  \
                                                                               \
  /* The target may have switched stacks, and another thread have come back. */\
  find_thread;                                                                 \
  cmpq thread, %rbx;                                                           \
  jne 1f;                                                                      \
  xorq SP_THREAD_STATE(%rbx), %rbp;                                            \
  jnz 1f;                                                                      \
  movq %rbp, SP_THREAD_STATE(%rbx);                                            \
  cmpl %ebp, SP_THREAD_REQUESTS(%rbx);                                         \
  jne 1f;                                                                      \
  find_mutator;                                                                \
  movl %ebp, mutator(SP_MUTATOR_OUTSIDE);                                      \
  movq SP_THREAD_CLEANUP_LIST(%rbx), %r11;                                     \
  movq SP_STUB_RECORD + SP_CLEANUP_PREVIOUS(%rsp), %rbp;                       \
  movq %rbp, (%r11);                                                           \
  SP_CLOSE_FRAME(ret);                                                         \
1:                                                                             \
  /* It finishes the call in this frame. */                                    \
  jmp *sp_quick_return@GOTPCREL(%rip);                                         \
2:                                                                             \
  /* The entry was the target's complement, so the target knows of the heap. */\
  incq %r11;                                                                   \
  jnz 3f;                                                                      \
  SP_CLOSE_FRAME(jmp *%r10);                                                   \
3:
/* clang-format on */

#endif
