// The optimiser makes integer loads of a short memcmp, and would then load the
// side that never changes only once, before the loop.
// RUN: %run_case %t ok cc %s
#include "case.h"

volatile long trips = 4;
Ref current;

static int same(const void *a, const void *b, size_t size) {
  return !memcmp(a, b, size);
}

NOINLINE long matches(Ref wanted) {
  Ref other = wanted;
  long count = 0;
  for (long i = 0; i < trips; i++) {
    busy(2);
    count += !memcmp(&wanted, &current, sizeof(Ref));
    count += same(&other, &current, sizeof(Ref));
  }
  return count;
}

int main(void) {
  current = cell(1);
  return CHECK(matches(current) == 8);
}
