// A variable-length array of references lives in an inner block, so the stack
// is restored below it while the function goes on.
// RUN: %run_case %t ok cc %s
#include "case.h"

NOINLINE static long sum_of_last(int n) {
  long sum = 0;
  for (int round = 0; round < 2; round++) {
    Ref cells[n + 1];
    for (int i = 0; i <= n; i++)
      cells[i] = cell(i);
    sp_collect(SP_FULL);
    sum += cells[n]->v;
  }
  return sum;
}

int main(int argc, char **argv) {
  (void)argv;
  return CHECK(sum_of_last(argc) == 2);
}
