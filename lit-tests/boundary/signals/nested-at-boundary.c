// A loop of foreign calls is often interrupted half way across the boundary. A
// handler that nests there must leave the outer one as it found it.
//
// RUN: env CROSS= LEVELS=-O2 SETTINGS='SEED=1 RATE=0' %try
#include "case.h"

#include <signal.h>
#include <strings.h>
#include <sys/time.h>

static volatile long handled;

static void inner(int number) { cell(number); }

static void outer(int number) {
  raise(SIGUSR1);
  sp_collect(SP_MINOR);
  handled += number == SIGALRM;
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = outer}, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = inner}, 0);
  Ref kept = cell(7);
  int (*volatile foreign)(int) = ffs;
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, 0);
  while (handled < 500)
    foreign(1);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
  return CHECK(kept->v == 7);
}
