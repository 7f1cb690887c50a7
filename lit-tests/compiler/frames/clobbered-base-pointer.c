// A frame that is both realigned and dynamic finds its roots by the base
// pointer, which a preserve_none callee overwrites and does not save.
// RUN: %run_case %t ok cc %s
#include "case.h"

#ifdef __x86_64__
#define OVERWRITE_BASE_POINTER() __asm__ volatile("movq $8, %%rbx" ::: "rbx")
#else
#define OVERWRITE_BASE_POINTER() __asm__ volatile("mov x19, #8" ::: "x19")
#endif

__attribute__((preserve_none)) NOINLINE long step(Ref a, long n) {
  OVERWRITE_BASE_POINTER();
  long sum = busy(n);
  return sum + a->v;
}

NOINLINE long framed(Ref a, int n) {
  _Alignas(64) volatile char aligned[64];
  volatile char dynamic[n];
  aligned[0] = dynamic[0] = 1;
  long sum = step(a, 3);
  return sum + a->v + aligned[0] + dynamic[0];
}

volatile int size = 5;
int main(void) { return CHECK(framed(cell(7), size) == 19); }
