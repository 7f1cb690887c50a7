// A naked function is only assembly, but is no leaf: it may jump to any code.
// RUN: %run_case %t ok cc %s
#include "case.h"

__attribute__((used)) void collect(void) { sp_collect(SP_FULL); }

__attribute__((naked)) static void trampoline(void) {
#ifdef __x86_64__
  __asm__("jmp collect");
#else
  __asm__("b collect");
#endif
}

int main(void) {
  Ref c = cell(7);
  trampoline();
  return CHECK(c->v == 7);
}
