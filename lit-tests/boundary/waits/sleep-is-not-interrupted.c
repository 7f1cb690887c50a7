// A wait in native code lets other threads collect, and is never cut short by
// them, even with every signal masked.
//
// RUN: env SETTINGS='NURSERY=64k STATS=1' %try
#include "case.h"
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static int ends[2];
static atomic_int waiting, good;

static void *wait_for_byte(void *masked) {
  sigset_t all;
  sigfillset(&all);
  if (masked)
    pthread_sigmask(SIG_BLOCK, &all, 0);
  int (*volatile library_wait)(struct pollfd *, nfds_t, int) = poll;
  Ref kept = cell(7);
  struct pollfd input = {ends[0], POLLIN};
  waiting++;
  good += library_wait(&input, 1, -1) == 1 && kept->v == 7;
  return 0;
}

int main(void) {
  pthread_t plain, masked;
  pipe(ends);
  pthread_create(&plain, 0, wait_for_byte, 0);
  pthread_create(&masked, 0, wait_for_byte, &masked);
  while (waiting < 2)
    usleep(1000);
  usleep(50000);
  busy(200000);
  write(ends[1], "x", 1);
  pthread_join(plain, 0);
  pthread_join(masked, 0);
  return CHECK(good == 2);
}
