// Inline assembly that names a heap field as an output gets a barrier.
// RUN: %run_case %t ok cc %s
// RUN: not seedpoint cc -DJUMPS -I%inputs -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: assembly that may jump stores a reference
#include "case.h"

#ifdef __x86_64__
#define STORE_BOTH "movq %2, %0\n movq %2, %1"
#else
#define STORE_BOTH "str %2, %0\n str %2, %1"
#endif

NOINLINE void share(Ref a, Ref b, Ref value) {
#ifdef JUMPS
  __asm__ goto(STORE_BOTH : "=m"(a->next), "=m"(b->next) : "r"(value)::done);
done:;
#else
  __asm__(STORE_BOTH : "=m"(a->next), "=m"(b->next) : "r"(value));
#endif
}

int main(void) {
  Ref a = cell(1), b = cell(2);
  for (int i = 0; i < 3; i++)
    sp_collect(SP_FULL);
  share(a, b, cell(3));
  sp_collect(SP_MINOR);
  busy(100);
  return CHECK(a->next == b->next && a->next->v == 3);
}
