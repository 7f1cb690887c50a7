// What every assembly file starts with.

// Any function may be reached by an indirect branch, so each opens with the
// instruction that allows one.
.macro BEGIN name
  .text
  .globl \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
#if defined(__x86_64__)
  endbr64
#else
  hint #34 // bti c
#endif
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

.section .note.GNU-stack, "", %progbits

// The linker keeps a program's control-flow protection only if every object
// has this note. It says IBT and SHSTK on x86-64, and BTI and PAC on AArch64.
.section .note.gnu.property, "a", %note
  .p2align 3
  .long 4, 16, 5
  .asciz "GNU"
#if defined(__x86_64__)
  .long 0xc0000002, 4, 3, 0
#else
  .long 0xc0000000, 4, 3, 0
#endif

  .text
