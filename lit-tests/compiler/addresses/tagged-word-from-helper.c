// A helper makes a tagged word from an address, which must not sink past a call.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
#include "case.h"
static inline sp_value word(uint64_t b) { return sp_value_from_bits(b); }
static inline sp_value box(Ref r) { return word((uintptr_t)r | 1); }
sp_value g;
NOINLINE void f(Ref r) {
  sp_value v = box(r);
  if (busy(3) == 3)
    g = v;
}
int main() {
  sp_tagging(1, 1);
  f(cell(7));
  return CHECK(((Ref)sp_value_to_ref(g, 1))->v == 7);
}
