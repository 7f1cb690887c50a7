// A signal arrives as a thread returns from a foreign call, during a collection.
// Its handler waits there, and the next collection must not miss the thread's
// frames. It takes more threads than processors, so that one is slow to wake.
//
// RUN: env CROSS= LEVELS=-O2 SETTINGS='SEED=1 RATE=0.05 PROTECT=1' %try
#include "case.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

enum { Workers = 8, Signals = 10000 };

static atomic_int handled, lost;

static void on_signal(int number) {
  busy(number / 2);
  handled++;
}

static void *work(void *unused) {
  for (long i = 0; handled < Signals; i++) {
    Ref held = cell(i);
    usleep(20);
    lost += held->v != i;
  }
  return unused;
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, 0);
  pthread_t workers[Workers];
  for (int i = 0; i < Workers; i++)
    pthread_create(&workers[i], 0, work, 0);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 150}, {0, 150}}, 0);
  for (int i = 0; i < Workers; i++)
    pthread_join(workers[i], 0);
  return CHECK(!lost);
}
