// Bits that are compared after a collection are not those of an earlier tag test.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
#include "case.h"
sp_value g;
NOINLINE int same(uint64_t a, uint64_t b) { return a == b; }
NOINLINE long f(sp_value v) {
  if (sp_value_bits(v) & 1)
    return 0;
  busy(3);
  return same(sp_value_bits(v), sp_value_bits(g));
}
NOINLINE long h(sp_value v) {
  if (sp_value_bits(v) & 1)
    return 0;
  busy(3);
  return (sp_value_bits(v) >> 3) == (sp_value_bits(g) >> 3);
}
NOINLINE long k(sp_value v) {
  if (sp_value_bits(v) & 1)
    return 0;
  busy(3);
  return sp_value_bits(v) == sp_value_bits(g);
}
int main() {
  g = sp_value_from_ref(cell(7), 0);
  return CHECK(f(g) && h(g) && k(g));
}
