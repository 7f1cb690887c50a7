// A tracer's entry hook logs each call in the managed heap, so any traced function may collect.
// References in the traced functions and in their callers follow their objects.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -finstrument-functions %s
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -finstrument-functions-after-inlining %s
#include "case.h"
#define UNTRACED __attribute__((no_instrument_function, noinline))

static Ref calls;

UNTRACED void __cyg_profile_func_enter(void *function, void *site) {
  Ref call = SP_NEW(struct Cell);
  call->next = calls, call->v = (long)function;
  calls = call;
}
UNTRACED void __cyg_profile_func_exit(void *function, void *site) {}

NOINLINE static long twice(long n) { return 2 * n; }

int main(void) {
  long sum = 0;
  for (long i = 1; i <= 10; i++) {
    Ref c = cell(i);
    sum += twice(i);
    sum += c->v;
  }
  return CHECK(sum == 165 && calls);
}
