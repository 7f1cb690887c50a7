// A fast timer's handler allocates and stores, wherever it interrupts a thread
// that does the same: inline, in the runtime or in a foreign call. Now and then
// it jumps back to the top level, as an interpreter's does on Control-C.
//
// RUN: env SETTINGS='NURSERY=64k SEED=1 RATE=0.001 PROTECT=1' %try
#include "case.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { Ticks = 1500 };

static sigjmp_buf top_level;
static Ref journal, work;
static volatile sig_atomic_t ticks;

// NOLINTBEGIN(bugprone-signal-handler): this is what is under test.
static void tick(int number) {
  (void)number;
  if (ticks == Ticks)
    return;
  Ref entry = cell(++ticks);
  entry->next = journal->next;
  journal->next = entry;
  if (ticks % 50 == 0)
    siglongjmp(top_level, 1);
}
// NOLINTEND(bugprone-signal-handler)

int main(void) {
  journal = cell(0), work = cell(0);
  sp_collect(SP_FULL);
  static int right = 1;
  if (!sigsetjmp(top_level, 1)) {
    right = signal(SIGALRM, tick) == SIG_DFL && signal(SIGALRM, tick) == tick;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
  }
  for (long i = 0; ticks < Ticks; i++) {
    right &= !work->next || work->next->v == 42;
    work->next = cell(42);
    right &= busy(20) == 190;
    if (i % 8 == 0)
      right &= sp_hash(work) && getppid();
  }
  sp_collect(SP_FULL);
  long expected = Ticks;
  for (Ref entry = journal->next; entry; entry = entry->next)
    right &= entry->v == expected--;
  return CHECK(right && expected == 0);
}
