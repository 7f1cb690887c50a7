// A callee reads through a fresh address first, and only then calls a helper that loops.
// The read happens where it is written, before the helper's loop can move the object.
// RUN: %run_case %t ok cc %s
#include "case.h"

NOINLINE static int is_prime(long n) {
  for (long d = 2; d * d <= n; d++)
    if (n % d == 0)
      return 0;
  return 1;
}

NOINLINE long weigh(const long *field, long n) {
  long weight = *field;
  if (is_prime(n))
    return n / weight;
  return 0;
}

int main(int argc, char **argv) {
  Ref other = cell(1), c = cell(10);
  long result = weigh(sp_raw(&c->v), 1008 + argc);
  return CHECK(result == 100 && c->v == 10 && other->v == 1);
}
