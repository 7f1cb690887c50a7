// A server waits in pause, and its signal handler calls exit. The atexit
// handler may use the heap like any other code.
//
// RUN: %try
#include "case.h"
#include <signal.h>
#include <unistd.h>

static Ref state;

static void save_state(void) {
  Ref summary = cell(35);
  summary->next = state;
  sp_collect(SP_FULL);
  puts(summary->v + summary->next->v == 42 ? "ok" : "wrong");
}

// NOLINTNEXTLINE(bugprone-signal-handler): this is what is under test.
static void shut_down(int number) { exit(0); }

int main(void) {
  state = cell(7);
  atexit(save_state);
  signal(SIGALRM, shut_down);
  ualarm(200000, 0);
  pause();
  return 1;
}
