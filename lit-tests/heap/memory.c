// Peak memory stays within 1.6 times the live data plus 24 MiB while old
// objects die at random, and goes back to the system afterwards.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// CHECK: ok
#include "case.h"
#include "status.h"

enum { Slots = 1 << 20, LiveKiB = Slots / 1024 * (8 + 24) };

NOINLINE static void churn(void) {
  Ref SP_GC *table = SP_NEW_ARRAY(Ref, Slots);
  unsigned long x = 1;
  for (long i = 0; i < 10L * Slots; i++) {
    x = x * 6364136223846793005 + 1;
    table[x >> 44] = cell(i);
  }
  sp_keep_alive(table);
}

int main(void) {
  churn();
  sp_collect(SP_FULL);
  long peak = status_kib("VmHWM:"), after = status_kib("VmRSS:");
  printf("peak %ld KiB, then %ld KiB\n", peak, after);
  return CHECK(peak > LiveKiB && peak < LiveKiB * 8 / 5 + 24 * 1024 &&
               after < 24L * 1024);
}
