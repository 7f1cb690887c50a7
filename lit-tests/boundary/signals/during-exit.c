// A handler that allocates may arrive at any moment of an exit, also while the
// runtime adds up its summary. The timers of these runs step across the exit.
//
// RUN: seedpoint cc -O2 -I %S/../../Inputs %s -o %t
// RUN: for delay in $(seq 1 4 240); do \
// RUN:   env SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 timeout -s KILL 60 %t $delay \
// RUN:     2>&1 | grep 'exit: .* moved=[1-9]' || exit 1; done
#include "case.h"
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static Ref last;

static void allocate(int number) { last = cell(number); }

int main(int argc, char **argv) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = allocate}, 0);
  int status = CHECK(busy(3) == 3);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, atoi(argv[1])}},
            0);
  return status;
}
