// One thread waits in pthread_mutex_lock, called through a function pointer,
// and the owner of the mutex collects. It works as a direct call does.
//
// RUN: %try
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

struct Locking {
  int (*lock)(pthread_mutex_t *), (*unlock)(pthread_mutex_t *);
};
struct Locking locking = {pthread_mutex_lock, pthread_mutex_unlock};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int started;

static void *worker(void *unused) {
  Ref kept = cell(7);
  started = 1;
  locking.lock(&mutex);
  long seen = kept->v;
  locking.unlock(&mutex);
  return (void *)seen;
}

int main(void) {
  pthread_t thread;
  locking.lock(&mutex);
  pthread_create(&thread, 0, worker, 0);
  while (!started)
    usleep(1000);
  usleep(100000);
  sp_collect(SP_FULL);
  locking.unlock(&mutex);
  void *result;
  pthread_join(thread, &result);
  return CHECK((long)result == 7);
}
