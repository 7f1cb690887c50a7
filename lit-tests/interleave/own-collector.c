// A runtime with its own collector replays too. This one stops the world with a
// condition variable, or with SIGNALS as conservative collectors do.
// RUN: clang %s %own_flags -o %t && replays %t
// RUN: clang %s -DSIGNALS %own_flags -o %t.2 && replays %t.2
//
// AddressSanitizer has looked up the C library's functions before the run.
// RUN: clang %s -fsanitize=address %own_flags -o %t.3
// RUN: env SEEDS=1 ASAN_OPTIONS=detect_leaks=0 replays %t.3
#include <pthread.h>
#include <seedpoint/schedule.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { Threads = 3, Rounds = 150 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t gate;
static pthread_t threads[Threads];
static _Atomic long progress;
static _Atomic int stopping;
static char order[Threads * Rounds + 1];

// No other thread may get anywhere while this one polls and sleeps.
static void collect(void) {
  long before = progress;
  sched_yield();
  if (progress != before)
    abort();
  sp_schedule_collected(1);
}

#ifdef SIGNALS
static sem_t acknowledged;

static void resumed(int signal) {}

static void suspended(int signal) {
  sigset_t others;
  sigfillset(&others);
  sigdelset(&others, SIGUSR2);
  sem_post(&acknowledged);
  while (stopping)
    sigsuspend(&others);
  sem_post(&acknowledged);
}

static void tellOthers(int signal) {
  for (int i = 0; i < Threads; i++)
    if (threads[i] != pthread_self())
      pthread_kill(threads[i], signal);
  for (int i = 1; i < Threads; i++)
    sem_wait(&acknowledged);
}

static void safepoint(void) {
  if (!sp_schedule_poll())
    return;
  pthread_mutex_lock(&lock);
  stopping = 1;
  tellOthers(SIGUSR1);
  collect();
  stopping = 0;
  tellOthers(SIGUSR2);
  pthread_mutex_unlock(&lock);
}

static void prepare(void) {
  struct sigaction action = {.sa_handler = suspended, .sa_flags = SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, 0);
  action.sa_handler = resumed;
  sigaction(SIGUSR2, &action, 0);
  sem_init(&acknowledged, 0, 0);
}

static void retire(void) {}
#else
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int running = Threads;

static void safepoint(void) {
  int wanted = sp_schedule_poll();
  if (!wanted && !stopping)
    return;
  pthread_mutex_lock(&lock);
  running--;
  pthread_cond_broadcast(&changed);
  while (stopping)
    pthread_cond_wait(&changed, &lock);
  if (wanted) {
    for (stopping = 1; running;)
      pthread_cond_wait(&changed, &lock);
    collect();
    stopping = 0;
    pthread_cond_broadcast(&changed);
  }
  running++;
  pthread_mutex_unlock(&lock);
}

static void prepare(void) {}

static void retire(void) {
  pthread_mutex_lock(&lock);
  running--;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}
#endif

static void *mutate(void *who) {
  pthread_barrier_wait(&gate);
  for (int i = 0; i < Rounds; i++) {
    safepoint();
    order[progress++] = (char)(long)who;
  }
  retire();
  pthread_barrier_wait(&gate);
  return 0;
}

int main(void) {
  prepare();
  pthread_barrier_init(&gate, 0, Threads);
  threads[0] = pthread_self();
  for (long i = 1; i < Threads; i++)
    pthread_create(&threads[i], 0, mutate, (void *)('a' + i));
  mutate((void *)'a');
  for (int i = 1; i < Threads; i++)
    pthread_join(threads[i], 0);
  printf("%s\nok\n", order);
}
