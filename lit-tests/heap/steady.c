// A steady workload that uses every table holds flat memory. The argument is the
// number of rounds, and the long run makes one a second.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// CHECK: ok
#include "case.h"
#include "status.h"

#include <unistd.h>

enum { Slots = 1 << 16, QuickRounds = 16 };

static long finalized;
static void count(sp_ref object) { finalized += object != 0; }

static void churn(sp_ref SP_GC *table, unsigned long x) {
  for (long i = 0; i < 300000; i++) {
    x = x * 6364136223846793005 + 1;
    sp_ref made = SP_NEW_ARRAY(char, i % 5000 ? x >> 20 & 255 : 100000);
    if (i % 64 == 0)
      sp_hash(made);
    else if (i % 64 == 1)
      sp_finalize(made, count);
    else if (i % 64 == 2)
      made = sp_ephemeron_new(table[x >> 30 & (Slots - 1)], made);
    else if (i % 64 == 3)
      sp_handle_free(sp_handle_new(made));
    table[x >> 48] = made;
  }
  sp_run_finalizers();
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? atol(argv[1]) : QuickRounds, halfway = 0;
  sp_ref SP_GC *table = SP_NEW_ARRAY(sp_ref, Slots);
  for (long round = 0; round < rounds; round++) {
    if (round == rounds / 2)
      halfway = status_kib("VmHWM:");
    sp_ref pinned = table[round];
    sp_pin(pinned);
    churn(table, round);
    sp_unpin(pinned);
    if (argc > 1)
      sleep(1);
  }
  long peak = status_kib("VmHWM:");
  printf("peak %ld KiB halfway, %ld KiB at the end\n", halfway, peak);
  return CHECK(finalized > 0 && peak < halfway + 8L * 1024);
}
