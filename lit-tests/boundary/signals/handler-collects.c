// A handler that interrupted running code cannot collect, so its sp_collect is
// done at the thread's next poll.
//
// RUN: env SETTINGS='SEED=1 RATE=0 PROTECT=1 VERIFY=1' %try
#include "case.h"

#include <signal.h>

// NOLINTBEGIN(bugprone-signal-handler): this is what is under test.
static void on_signal(int number) {
  sp_collect(number == SIGUSR1 ? SP_FULL : SP_MINOR);
}
// NOLINTEND(bugprone-signal-handler)

SP_NATIVE static int stays_put(Ref *slot, int number) {
  Ref before = *slot;
  raise(number);
  return *(Ref volatile *)slot == before;
}

int main(void) {
  static Ref root;
  root = cell(42);
  signal(SIGUSR1, on_signal);
  signal(SIGUSR2, on_signal);
  int right = stays_put(&root, SIGUSR2);
  sp_safepoint();
  sp_stats after_one, after_two;
  sp_stats_get(&after_one);
  right &= stays_put(&root, SIGUSR1);
  sp_safepoint();
  sp_safepoint();
  sp_stats_get(&after_two);
  return CHECK(right && root->v == 42 && after_one.minor_collections == 1 &&
               after_one.full_collections == 0 &&
               after_two.minor_collections == 1 &&
               after_two.full_collections == 1);
}
