// A native library calls back under its own mutex, and the callback collects
// while another thread waits for that mutex inside the library. Both threads
// finish.
//
// RUN: %try
#ifdef FOREIGN
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

long transact(long (*body)(void)) {
  pthread_mutex_lock(&mutex);
  long result = body();
  pthread_mutex_unlock(&mutex);
  return result;
}
#else
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

long transact(long (*body)(void));

static pthread_t thread;
static atomic_int started;

static long second(void) { return cell(2)->v; }

static void *worker(void *unused) {
  Ref kept = cell(5);
  started = 1;
  long result = transact(second);
  return (void *)(result + kept->v);
}

static long first(void) {
  pthread_create(&thread, 0, worker, 0);
  while (!started)
    usleep(1000);
  usleep(100000);
  Ref made = cell(1);
  sp_collect(SP_FULL);
  return made->v;
}

int main(void) {
  long mine = transact(first);
  void *theirs;
  pthread_join(thread, &theirs);
  return CHECK(mine == 1 && (long)theirs == 7);
}
#endif
