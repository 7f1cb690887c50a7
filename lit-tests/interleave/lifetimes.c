// Threads that are cancelled, signalled or detached, that wait in
// hand-managed code, or that outlive the main one.
// RUN: %cc %s -o %t && replays %t
// RUN: %t | grep -x ok
#define _GNU_SOURCE
#include "Inputs/trace.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t nothing, gone;
static pthread_key_t key;
static int ends[2];
static _Atomic int handled, finished;

static void unlock(void *unused) {
  note('u');
  EXPECT(!pthread_mutex_unlock(&lock));
}

static void *waitForEver(void *how) {
  char byte;
  if (how == &never) {
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(unlock, 0);
    for (;;)
      pthread_cond_wait(&never, &lock);
    pthread_cleanup_pop(0);
  }
  how == &nothing ? sem_wait(&nothing)
  : how == ends   ? read(ends[0], &byte, 1)
                  : sleep(1000);
  finished = 1;
  return (void *)(long)errno;
}

static void handle(int signal) { handled++; }

static void *awaitSignal(void *set) {
  int signal;
  EXPECT(!sigwait(set, &signal));
  return (void *)(long)signal;
}

// A collection must wait for such a thread, and so must let it run.
SP_NATIVE static void nap(void) {
  static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&own);
  usleep(100);
  pthread_mutex_unlock(&own);
}

static void *naps(void *who) {
  for (int i = 0; i < 4; i++)
    nap(), note((long)who);
  return 0;
}

static void destroy(void *who) { note((long)who), sem_post(&gone); }

static void *detached(void *who) {
  pthread_detach(pthread_self());
  pthread_setspecific(key, who);
  pthread_exit(0);
}

static void *last(void *first) {
  pthread_join((pthread_t)first, 0);
  note('z');
  finish();
  return 0;
}

int main(void) {
  sem_init(&nothing, 0, 0), sem_init(&gone, 0, 0);
  EXPECT(!pipe(ends));
  pthread_t thread;
  void *result, *ways[] = {&never, &nothing, ends, 0};
  for (int i = 0; i < 4; i++) {
    pthread_create(&thread, 0, waitForEver, ways[i]);
    note('m');
    pthread_cancel(thread);
    EXPECT(!pthread_join(thread, &result) && result == PTHREAD_CANCELED);
  }

  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, 0);
  for (int i = 1; i < 4; i++) {
    finished = handled = 0;
    pthread_create(&thread, 0, waitForEver, ways[i]);
    while (!finished)
      pthread_kill(thread, SIGUSR1), usleep(100);
    EXPECT(!pthread_join(thread, &result) && (long)result == EINTR && handled);
  }

  sigset_t set;
  sigemptyset(&set), sigaddset(&set, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &set, 0);
  for (int i = 0; i < 2; i++) {
    pthread_create(&thread, 0, awaitSignal, &set);
    usleep(100);
    i ? pthread_kill(thread, SIGUSR2) : kill(getpid(), SIGUSR2);
    EXPECT(!pthread_join(thread, &result) && (long)result == SIGUSR2);
  }

  together(naps);
  pthread_key_create(&key, destroy);
  for (long i = 0; i < 3; i++)
    pthread_create(&thread, 0, detached, (void *)('A' + i));
  for (int i = 0; i < 3; i++)
    sem_wait(&gone);

  pthread_create(&thread, 0, last, (void *)pthread_self());
  pthread_exit(0);
}
