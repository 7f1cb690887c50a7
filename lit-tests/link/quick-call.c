// An executable makes the usual foreign call through its own copy of the stub,
// and a library through the runtime's. Either way the thread is outside during
// the call, and comes back in by a return or by a jump.
// REQUIRES: x86_64
// RUN: clang -O2 -fPIC -DFOREIGN -c %s -o %t.foreign.o
// RUN: for flags in -fPIE -fPIC "-fPIE -static" "-fPIE -flto"; do \
// RUN:   seedpoint cc -O2 $flags -I%inputs %s %t.foreign.o -o %t && \
// RUN:   %t | grep -x ok || exit; done
#include <setjmp.h>

#ifdef FOREIGN
void *caller(const volatile unsigned *outside, unsigned *seen, jmp_buf *away) {
  *seen = *outside;
  if (away)
    longjmp(*away, 1);
  return __builtin_return_address(0);
}
#else
#include "case.h"

void *caller(const volatile unsigned *outside, unsigned *seen, jmp_buf *away);

int main(void) {
  Ref kept = cell(7);
  const volatile unsigned *outside;
  uintptr_t stub;
  __asm__("movq %%fs:0, %0; addq sp_mutator_v1@gottpoff(%%rip), %0; addq %1, %0"
          : "=r"(outside)
          : "i"(offsetof(sp_mutator, outside)));
#ifdef __PIE__
  __asm__("leaq seedpoint.near.sp_call(%%rip), %0" : "=r"(stub));
#else
  __asm__("movq sp_call@GOTPCREL(%%rip), %0" : "=r"(stub));
#endif
  static unsigned seen;
  static jmp_buf away;
  // The first call finds out that its target is foreign.
  caller(outside, &seen, 0);
  uintptr_t from = (uintptr_t)caller(outside, &seen, 0);
  int ok =
      from - stub < 192 && seen == SP_OUTSIDE_FOREIGN && *outside == SP_INSIDE;
  if (!setjmp(away))
    caller(outside, &seen, &away);
  sp_collect(SP_FULL);
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(ok && *outside == SP_INSIDE && kept->v == 7 &&
               stats.objects_moved);
}
#endif
