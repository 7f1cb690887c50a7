// Hand-written x86-64 assembly realigns the stack, keeps its frame's address in
// r12, says so in its unwind data, and calls back. The walker steps through it.
//
// RUN: env CROSS= %try
#include "case.h"

#if defined(__x86_64__)
long call_aligned(long (*callback)(void));
__asm__(".pushsection .text\n"
        ".globl call_aligned\n"
        ".type call_aligned, @function\n"
        "call_aligned:\n"
        "  .cfi_startproc\n"
        "  push %r12\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %r12, -16\n"
        "  mov %rsp, %r12\n"
        "  .cfi_def_cfa_register %r12\n"
        "  and $-64, %rsp\n"
        "  call *%rdi\n"
        "  mov %r12, %rsp\n"
        "  .cfi_def_cfa_register %rsp\n"
        "  pop %r12\n"
        "  .cfi_def_cfa_offset 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".popsection");
#else
#define call_aligned(callback) callback()
#endif

static long callback(void) {
  Ref made = cell(35);
  sp_collect(SP_FULL);
  return made->v;
}

int main(void) {
  Ref kept = cell(7);
  long result = call_aligned(callback);
  return CHECK(result + kept->v == 42);
}
