// A signal handler counts in a managed object while its thread is blocked in
// read and another thread collects. No count is lost.
//
// RUN: env SETTINGS='STATS=1' %try
#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static Ref counter, ballast;
static volatile sig_atomic_t ticks;
static int ends[2];

static void tick(int number) {
  counter->v++;
  ticks++;
}

static void *collector(void *unused) {
  for (int i = 0; i < 40; i++)
    sp_collect(SP_FULL);
  close(ends[1]);
  return 0;
}

int main(void) {
  counter = cell(0);
  for (long i = 0; i < 300000; i++) {
    Ref c = cell(i);
    c->next = ballast;
    ballast = c;
  }
  if (pipe(ends))
    return 2;
  sigset_t timer; // Only the main thread takes the signal, and only near read.
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  sigprocmask(SIG_BLOCK, &timer, 0);
  signal(SIGALRM, tick);
  pthread_t thread;
  pthread_create(&thread, 0, collector, 0);
  ualarm(200, 200);
  char byte;
  pthread_sigmask(SIG_UNBLOCK, &timer, 0);
  long got = read(ends[0], &byte, 1);
  pthread_sigmask(SIG_BLOCK, &timer, 0);
  pthread_join(thread, 0);
  printf("%ld of %d\n", counter->v, ticks);
  return CHECK(got == 0 && counter->v == ticks);
}
