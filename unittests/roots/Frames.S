// Frames.h describes these.

.macro LABEL name
  .globl \name
  .hidden \name
\name:
.endm

#if defined(__x86_64__)

.macro CALL_BODY
  mov %rdi, %rax
  mov %rsp, %rdi
  call *%rax
.endm

.macro PLAIN name
LABEL \name
  .cfi_startproc
  sub $136, %rsp
  .cfi_def_cfa_offset 144
  CALL_BODY
LABEL \name\()Return
  add $136, %rsp
  .cfi_def_cfa_offset 8
  ret
  .cfi_endproc
LABEL \name\()End
.endm

  .text
LABEL realignedFrame
  .cfi_startproc
  lea 8(%rsp), %r10
  .cfi_def_cfa %r10, 0
  and $-64, %rsp
  push -8(%r10)
  push %rbp
  mov %rsp, %rbp
  .cfi_escape 0x10, 6, 2, 0x76, 0 // rbp is at [rbp]
  push %r10
  .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06 // The CFA is at [rbp - 8].
  push %rbx
  .cfi_escape 0x10, 3, 2, 0x76, 0x70 // rbx is at [rbp - 16]
  xor %ebx, %ebx
  sub $128, %rsp
  CALL_BODY
  mov -16(%rbp), %rbx
  mov -8(%rbp), %r10
  leave
  lea -8(%r10), %rsp
  ret
  .cfi_endproc

LABEL computedFrame
  .cfi_startproc
  sub $136, %rsp
  .cfi_escape 0x0f, 6, 0x77, 0, 0x42, 0x38, 0x1e, 0x22 // rsp + 18 * 8
  CALL_BODY
  add $136, %rsp
  ret
  .cfi_endproc

LABEL frameWithoutUnwindData
  sub $136, %rsp
  CALL_BODY
  add $136, %rsp
  ret

#else

.macro CALL_BODY
  mov x2, x0
  mov x0, sp
  blr x2
.endm

.macro ENTER
  sub sp, sp, #144
  stp x29, x30, [sp, #128]
.endm

.macro LEAVE
  ldp x29, x30, [sp, #128]
  add sp, sp, #144
.endm

// It signs its return address, where the processor can.
.macro PLAIN name
LABEL \name
  .cfi_startproc
  hint #25
  .cfi_negate_ra_state
  ENTER
  .cfi_def_cfa_offset 144
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  CALL_BODY
LABEL \name\()Return
  LEAVE
  hint #29
  ret
  .cfi_endproc
LABEL \name\()End
.endm

  .text
  .balign 4
LABEL realignedFrame
  .cfi_startproc
  mov x9, sp
  stp x29, x30, [sp, #-32]!
  mov x29, sp
  stp x9, x19, [sp, #16]
  .cfi_escape 0x0f, 3, 0x8d, 16, 0x06 // The CFA is at [x29 + 16].
  .cfi_escape 0x10, 29, 2, 0x8d, 0 // x29 is at [x29]
  .cfi_escape 0x10, 19, 2, 0x8d, 24 // x19 is at [x29 + 24]
  .cfi_offset x30, -24
  mov x19, #0
  sub x9, sp, #128
  and sp, x9, #-64
  CALL_BODY
  mov sp, x29
  ldr x19, [sp, #24]
  ldp x29, x30, [sp], #32
  ret
  .cfi_endproc

LABEL computedFrame
  .cfi_startproc
  ENTER
  .cfi_escape 0x0f, 6, 0x8f, 0, 0x42, 0x38, 0x1e, 0x22 // sp + 18 * 8
  .cfi_offset x30, -8
  CALL_BODY
  LEAVE
  ret
  .cfi_endproc

LABEL frameWithoutUnwindData
  ENTER
  CALL_BODY
  LEAVE
  ret

#endif

PLAIN plainFrame
PLAIN otherFrame

  .section .note.GNU-stack, "", %progbits
