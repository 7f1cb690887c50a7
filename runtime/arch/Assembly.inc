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

// Says that the return address is stored at *q + q, where q is 8 less than the
// address that was returned to. That is DW_CFA_expression with DW_OP_breg,
// DW_OP_deref, DW_OP_breg and DW_OP_plus.
.macro DETOUR_RETURN_RULE column
  .cfi_escape 0x10, \column, 6, 0x70 + \column, 0x78, 0x06, 0x70 + \column, 0x78, 0x22
.endm

// Says that the caller's stack pointer is the CFA less 8, as .cfi_val_offset
// would if LLVM 19 had it: DW_CFA_val_expression with DW_OP_lit8, DW_OP_minus.
.macro DETOUR_STACK_RULE column
  .cfi_escape 0x16, \column, 2, 0x38, 0x1c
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
