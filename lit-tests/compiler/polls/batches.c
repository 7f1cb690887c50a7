// A loop that runs in batches makes exactly the trips that it did before, for
// each comparison, step and distance from overflow.
// RUN: env LEVELS=-O2 %run_case %t ok cc -fno-vectorize -fno-unroll-loops %s
// RUN: seedpoint cc -O2 -fno-vectorize -fno-unroll-loops -I%inputs -c %s -o %t.o -Rpass=seedpoint 2>&1 | FileCheck %s
// CHECK-COUNT-5: a counted loop runs in batches
#include "case.h"
#include <limits.h>

// Each loop is compiled twice: with polls, and as native code with none.
#define LOOP(name, T, head)                                                    \
  NOINLINE unsigned name(T from, T to, T step) {                               \
    unsigned hash = 0;                                                         \
    head hash = hash * 31 + (unsigned)i;                                       \
    return hash;                                                               \
  }                                                                            \
  SP_NATIVE unsigned name##_native(T from, T to, T step) {                     \
    unsigned hash = 0;                                                         \
    head hash = hash * 31 + (unsigned)i;                                       \
    return hash;                                                               \
  }
#define SAME(name, ...) (name(__VA_ARGS__) == name##_native(__VA_ARGS__))

LOOP(up, long, for (long i = from; i < to; i += step))
LOOP(down, int, for (int i = from; i > to; i += step))
LOOP(wrapping, unsigned, for (unsigned i = from; i < to; i += step))
LOOP(until, unsigned, for (unsigned i = from; i != to; i++))
LOOP(back, long, for (long i = from; i != to; i--))

int main(void) {
  Ref kept = cell(1);
  int ok = 1;
  static const int lengths[] = {0, 1, 1023, 1024, 1025, 2048, 5000};
  for (int k = 0; k < 7; k++)
    for (int step = 1, n = lengths[k]; step < 4; step++)
      ok &= SAME(up, -7, n, step) &&
            SAME(up, LONG_MAX - 4 - n, LONG_MAX - 4, step) &&
            SAME(up, 0, (long)n << 22, (long)step << 22) &&
            SAME(down, INT_MIN + 4 + n, INT_MIN + 4, -step) &&
            SAME(wrapping, n, UINT_MAX - 8, -step) &&
            SAME(until, UINT_MAX - 9, n, 0) && SAME(back, n, -3, 0);
  return CHECK(ok && kept->v == 1);
}
