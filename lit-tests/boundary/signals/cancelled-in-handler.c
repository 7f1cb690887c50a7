// glibc makes cancellation asynchronous around a wait, and so in a handler that
// interrupts one. It must still not strike inside the runtime.
//
// RUN: env CROSS= SETTINGS='SEED=1 RATE=0.0001' %try
#include "case.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { Rounds = 20 };

static atomic_int started, cancelled, finished, cleaned;

static void on_signal(int number) {
  started = number;
  while (!cancelled)
    sp_handle_free(sp_handle_new(cell(1)));
  sp_collect(SP_MINOR);
  finished++;
}

static void clean_up(void *held) { cleaned += (*(Ref *)held)->v == 7; }

static void *wait_for_ever(void *unused) {
  Ref held = cell(7);
  sigset_t none;
  sigemptyset(&none);
  pthread_cleanup_push(clean_up, (void *)&held);
  for (;;)
    sigsuspend(&none);
  pthread_cleanup_pop(0);
  return unused;
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, 0);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, 0);
  for (int i = 0; i < Rounds; i++) {
    pthread_t thread;
    started = cancelled = 0;
    pthread_create(&thread, 0, wait_for_ever, 0);
    pthread_kill(thread, SIGUSR1);
    while (!started)
      usleep(100);
    pthread_cancel(thread);
    usleep(100);
    cancelled = 1;
    pthread_join(thread, 0);
  }
  return CHECK(finished == Rounds && cleaned == Rounds);
}
