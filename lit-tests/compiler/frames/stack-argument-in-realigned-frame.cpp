// A reference that arrives on the stack is live across an invoke that pushes
// arguments, in a frame that is realigned.
// RUN: env LEVELS="-O1 -O2 -Os" %run_case %t ok c++ %s
#include "case.h"

NOINLINE long pushed(long a, long b, long c, long d, long e, long f, long g,
                     long h, long *aligned) {
  sp_collect(SP_FULL);
  if (a > 100)
    throw 1;
  return a + b + c + d + e + f + g + h + *aligned;
}

NOINLINE long receives(long a, long b, long c, long d, long e, long f, long g,
                       long h, Ref onStack) {
  alignas(64) long aligned = 0;
  long sum = 0;
  try {
    sum = pushed(a, b, c, d, e, f, g * a, h + a - 1, &aligned);
  } catch (int) {
    return 0;
  }
  return sum + onStack->v;
}

int main(int argc, char **) {
  return CHECK(receives(argc, 2, 3, 4, 5, 6, 7, 8, cell(64)) == 100);
}
