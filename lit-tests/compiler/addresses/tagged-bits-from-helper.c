// A helper's bits become an address after inlining, and must be taken afresh.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
#include "case.h"
static inline uint64_t bits(sp_value v) { return sp_value_bits(v); }
static inline Ref as_ref(sp_value v) { return (Ref)(bits(v) & ~7ul); }
NOINLINE long f(sp_value v) {
  if (bits(v) & 1)
    return 0;
  busy(3);
  return as_ref(v)->v;
}
int main() { return CHECK(f(sp_value_from_ref(cell(7), 0)) == 7); }
