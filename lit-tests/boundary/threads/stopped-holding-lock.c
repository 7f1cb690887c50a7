// One thread stops for a collection while it holds a lock that a hand-managed
// thread is waiting for. The collector must let the first go on.
//
// RUN: env SETTINGS='SEED=1 RATE=0 PROTECT=1' %try
#include "case.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int waiting;

SP_NATIVE static void *take_lock(void *unused) {
  __atomic_store_n(&waiting, 1, __ATOMIC_RELEASE);
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void *collect(void *unused) {
  sp_collect(SP_FULL);
  return unused;
}

int main(void) {
  Ref kept = cell(7);
  pthread_t waiter, other;
  pthread_mutex_lock(&lock);
  pthread_create(&waiter, 0, take_lock, 0);
  sp_inhibit_begin();
  while (!__atomic_load_n(&waiting, __ATOMIC_ACQUIRE))
    sched_yield();
  pthread_create(&other, 0, collect, 0);
  usleep(20000);
  sp_inhibit_end();
  pthread_mutex_unlock(&lock);
  pthread_join(waiter, 0);
  pthread_join(other, 0);
  return CHECK(kept->v == 7);
}
