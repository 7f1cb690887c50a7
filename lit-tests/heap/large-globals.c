// A minor collection reads only the written pages of large globals. It must
// still see every store: by any code, into any layout, after a fork, and after
// the program has closed the runtime's descriptor.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_PROTECT=1 %t | FileCheck %s
// CHECK: ok
#include "case.h"

#include <sys/wait.h>
#include <unistd.h>

enum { Slots = 100000, Rounds = 50, Step = Slots / Rounds - 1 };

static Ref table[Slots];
static struct {
  long number;
  Ref held;
  long other;
} entries[Slots];

SP_NATIVE NOINLINE static void store_natively(long index) {
  Ref made = SP_NEW(struct Cell);
  made->v = index;
  entries[index].held = made;
}

// Every object survives a second collection, with no write to its page between.
static int store_and_check(long first) {
  for (long at = first; at < Slots; at += Step) {
    table[at] = cell(at);
    store_natively(at);
    sp_collect(SP_MINOR);
    sp_collect(SP_MINOR);
  }
  int right = 1;
  for (long at = first; at < Slots; at += Step)
    right &= table[at]->v == at && entries[at].held->v == at;
  return right;
}

int main(void) {
  int right = store_and_check(0) && store_and_check((Slots - 1) % Step);
  if (!fork())
    _exit(!store_and_check(1));
  int status;
  right &= wait(&status) > 0 && !status && store_and_check(2);
  for (int descriptor = 3; descriptor < 64; descriptor++)
    close(descriptor);
  right &= store_and_check(3);
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(right && stats.objects_moved >= 16L * Rounds);
}
