// swapcontext, on glibc's ucontext_t and with the same effect. glibc saves and
// loads the whole x87 environment, which takes longer than all that the runtime
// adds to a switch. At a call the x87 stack is empty, so only its control and
// status words matter, and they seldom differ between two fibers.
//
// It knows nothing of shadow stacks. Contexts.h checks the offsets.
#include "arch/Assembly.inc"
#include "arch/x86_64/Contexts.h"

#include <asm/unistd.h>

#define SET_MASK 2
#define MASK_BYTES 8
#define REGISTER(index) (CONTEXT_REGISTERS + 8 * (index))

// The pairs are a register and its place among the gregs.
.macro EACH move
  \move r8, 0
  \move r9, 1
  \move r12, 4
  \move r13, 5
  \move r14, 6
  \move r15, 7
  \move rdi, 8
  \move rsi, 9
  \move rbp, 10
  \move rbx, 11
  \move rcx, 14
  \move rdx, 12
.endm

.macro STORE name, index
  movq %\name, REGISTER(\index)(%rdi)
.endm

// A new context takes its function's arguments from these too.
.macro LOAD name, index
  movq REGISTER(\index)(%rdx), %\name
.endm

.hidden seedpointSwapContext
BEGIN seedpointSwapContext
  EACH STORE
  movq (%rsp), %rcx
  movq %rcx, REGISTER(16)(%rdi)
  leaq 8(%rsp), %rcx
  movq %rcx, REGISTER(15)(%rdi)
  // The environment is laid out as fnstenv would, so that glibc can load it.
  leaq CONTEXT_FLOATS(%rdi), %r8
  movq %r8, CONTEXT_FLOATS_POINTER(%rdi)
  movq $0, (%r8)
  movq $0xffff, 8(%r8)
  movq $0, 16(%r8)
  fnstcw (%r8)
  fnstsw 4(%r8)
  stmxcsr 24(%r8)

  movq %rsi, %r9
  leaq CONTEXT_MASK(%rdi), %rdx
  leaq CONTEXT_MASK(%rsi), %rsi
  movl $SET_MASK, %edi
  movl $MASK_BYTES, %r10d
  movl $__NR_rt_sigprocmask, %eax
  syscall
  movq %r9, %rsi
  leaq -CONTEXT_MASK(%rdx), %rdi
  // glibc can fail in the same way, and set errno.
  testq %rax, %rax
  jz 1f
  jmp *swapcontext@GOTPCREL(%rip)
1:
  movq %rsi, %rdx
  movq CONTEXT_FLOATS_POINTER(%rdx), %rcx
  movzwl (%rcx), %esi
  movzwl 4(%rcx), %edi
  xorw (%r8), %si
  xorw 4(%r8), %di
  orw %di, %si
  jz 2f
  fldenv (%rcx)
2:
  ldmxcsr CONTEXT_FLOATS + 24(%rdx)
  movq REGISTER(15)(%rdx), %rsp
  .cfi_undefined %rip
  pushq REGISTER(16)(%rdx)
  EACH LOAD
  ret
END seedpointSwapContext

  .data
  .p2align 3
  .globl SeedpointContextSwapper
  .hidden SeedpointContextSwapper
SeedpointContextSwapper:
  .quad swapcontext
