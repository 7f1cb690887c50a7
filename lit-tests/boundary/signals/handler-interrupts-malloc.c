// A handler uses the heap while the code that it interrupted holds malloc's
// lock. The runtime must not wait for that lock, nor for a thread that does.
// This program's own malloc raises the signal, so the moment is exact.
//
// RUN: env CROSS= SETTINGS='SEED=1 RATE=0.01 PROTECT=1 VERIFY=1' %try
#include <pthread.h>
#include <signal.h>
#include <stddef.h>

void signal_inside_malloc(int (*is_ready)(void));
int threads_waiting_for_malloc(void);

#if defined(FOREIGN)
#include <sched.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names.
void *__libc_malloc(size_t bytes);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier)

static pthread_mutex_t arena = PTHREAD_MUTEX_INITIALIZER;
static int waiting;

static void lock(void) {
  if (pthread_mutex_trylock(&arena) == 0)
    return;
  __atomic_fetch_add(&waiting, 1, __ATOMIC_RELEASE);
  pthread_mutex_lock(&arena);
  __atomic_fetch_sub(&waiting, 1, __ATOMIC_RELEASE);
}

static void unlock(void) { pthread_mutex_unlock(&arena); }

// Like glibc's own locks, this one is taken after the runtime's.
__attribute__((constructor)) static void start(void) {
  pthread_atfork(lock, unlock, unlock);
}

void *malloc(size_t bytes) {
  lock();
  void *block = __libc_malloc(bytes);
  unlock();
  return block;
}

void free(void *block) {
  lock();
  __libc_free(block);
  unlock();
}

int threads_waiting_for_malloc(void) {
  return __atomic_load_n(&waiting, __ATOMIC_ACQUIRE);
}

void signal_inside_malloc(int (*is_ready)(void)) {
  lock();
  while (!is_ready())
    sched_yield();
  raise(SIGUSR1);
  unlock();
}
#else
#include "case.h"

#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

static Ref from_handler;
static sem_t started, go;
static int other_is_right;

static void on_signal(int number) {
  from_handler = cell(number);
  // This is more than a nursery holds.
  for (int i = 0; i < 3; i++)
    SP_NEW_ARRAY(char, 16 << 20);
}

SP_NATIVE static void *call_malloc(void *unused) {
  void *volatile block = malloc(1);
  free(block);
  return unused;
}

static void *wait_in_native_code(void *unused) {
  sem_post(&started);
  sem_wait(&go);
  other_is_right = 1;
  return call_malloc(unused);
}

static void *wait_in_fork(void *unused) {
  Ref held = cell(5);
  sem_post(&started);
  sem_wait(&go);
  pid_t child = fork();
  if (!child) {
    sp_collect(SP_FULL);
    _exit(held->v != 5 || from_handler->v != SIGUSR1);
  }
  int status;
  other_is_right = waitpid(child, &status, 0) == child && !status;
  return unused;
}

static int other_waits(void) {
  sem_post(&go);
  return threads_waiting_for_malloc();
}

static int survives(void *(*other)(void *)) {
  pthread_t thread;
  from_handler = 0;
  other_is_right = 0;
  sem_init(&go, 0, 0);
  pthread_create(&thread, 0, other, 0);
  // A new thread frees its start record first.
  sem_wait(&started);
  signal_inside_malloc(other_waits);
  pthread_join(thread, 0);
  sp_collect(SP_FULL);
  return other_is_right && from_handler->v == SIGUSR1;
}

int main(void) {
  sem_init(&started, 0, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, 0);
  return CHECK(survives(wait_in_native_code) && survives(wait_in_fork));
}
#endif
