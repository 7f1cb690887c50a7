// A language's own switch, in assembly with no unwind data.
#pragma once
#include <stdint.h>

// Saves the registers that calls preserve, stores the stack pointer in *from,
// and takes up `to`. A new fiber gets `from` as its argument.
void switch_stacks(void **from, void *to);

#ifdef __x86_64__
#define SWITCH_CODE                                                            \
  "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"         \
  "mov %rsp, (%rdi); mov %rsi, %rsp\n"                                         \
  "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
enum { SAVED_WORDS = 8, RETURN_WORD = 6 };
#else
#define SWITCH_PAIRS(op)                                                       \
  op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op                         \
     " x23, x24, [sp, 32]\n" op " x25, x26, [sp, 48]\n" op                     \
     " x27, x28, [sp, 64]\n" op " d8, d9, [sp, 96]\n" op                       \
     " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" op                   \
     " d14, d15, [sp, 144]\n"
#define SWITCH_CODE                                                            \
  "sub sp, sp, 160\nstp x29, x30, [sp, 80]\n" SWITCH_PAIRS(                    \
      "stp") "mov x9, sp\nstr x9, [x0]\nmov sp, x1\n" SWITCH_PAIRS("ldp") "ld" \
                                                                          "p " \
                                                                          "x2" \
                                                                          "9," \
                                                                          " x" \
                                                                          "16" \
                                                                          ", " \
                                                                          "[s" \
                                                                          "p," \
                                                                          " 8" \
                                                                          "0]" \
                                                                          "\n" \
                                                                          "ad" \
                                                                          "d " \
                                                                          "sp" \
                                                                          ", " \
                                                                          "sp" \
                                                                          ", " \
                                                                          "16" \
                                                                          "0"  \
                                                                          "\n" \
                                                                          "mo" \
                                                                          "v " \
                                                                          "x3" \
                                                                          "0," \
                                                                          " 0" \
                                                                          "\n" \
                                                                          "re" \
                                                                          "t " \
                                                                          "x1" \
                                                                          "6"  \
                                                                          "\n"
enum { SAVED_WORDS = 20, RETURN_WORD = 11 };
#endif

__asm__(".text\n.globl switch_stacks\n.type switch_stacks, %function\n"
        ".p2align 4\nswitch_stacks:\n" SWITCH_CODE);

// The stack pointer of a fiber that will start at `entry`, and never return.
static void *prepare_stack(char *top, void (*entry)(void)) {
  void **words = (void **)top - SAVED_WORDS;
  for (int i = 0; i < SAVED_WORDS; i++)
    words[i] = 0;
  words[RETURN_WORD] = (void *)entry;
  return words;
}
