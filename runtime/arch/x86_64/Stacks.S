// Calls on another stack, or with more state saved: see arch/Transition.h.
#include "arch/Assembly.inc"

.macro OPEN_FRAME
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm

.macro CLOSE_FRAME
  leave
  .cfi_def_cfa %rsp, 8
  ret
.endm

.hidden seedpointOnStack
BEGIN seedpointOnStack
  OPEN_FRAME
  movq %rdx, %rsp
  xchgq %rdi, %rsi
  call *%rsi
  CLOSE_FRAME
END seedpointOnStack

// x87, SSE, AVX and AVX-512, whose standard XSAVE layout ends at 2,688 bytes.
#define COMPONENTS 0xe7
#define AREA 2688
#define HEADER 512

.hidden seedpointKeepVectors
BEGIN seedpointKeepVectors
  OPEN_FRAME
  pushq %rbx
  .cfi_offset %rbx, -24
  pushq %rdi
  pushq %rsi
  subq $AREA, %rsp
  andq $-64, %rsp
  // glibc keeps the words of CPUID, and bit 27 of the seventh says OSXSAVE.
  xorl %edi, %edi
  call __x86_get_cpuid_feature_leaf@PLT
  movl 24(%rax), %ebx
  andl $(1 << 27), %ebx
  jz 1f
  xorl %edx, %edx
  .irp word, 0, 1, 2, 3, 4, 5, 6, 7
  movq %rdx, HEADER + 8 * \word(%rsp)
  .endr
  movl $COMPONENTS, %eax
  xsave64 (%rsp)
  jmp 2f
1:
  fxsave64 (%rsp)
2:
  movq -24(%rbp), %rdi
  call *-16(%rbp)
  testl %ebx, %ebx
  jz 3f
  movl $COMPONENTS, %eax
  xorl %edx, %edx
  xrstor64 (%rsp)
  jmp 4f
3:
  fxrstor64 (%rsp)
4:
  movq -8(%rbp), %rbx
  CLOSE_FRAME
END seedpointKeepVectors
