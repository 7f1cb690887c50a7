// A thread with a cancellation pending makes the process's first collection.
// Like malloc, allocating and collecting are no cancellation points.
//
// RUN: env SETTINGS='STATS=1' %try
#include "case.h"
#include <pthread.h>

static long sum;

static void *worker(void *unused) {
  pthread_cancel(pthread_self());
  long work = busy(2000000);
  sp_collect(SP_FULL);
  sum = work;
  pthread_testcancel();
  return 0;
}

int main(void) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, 0, worker, 0);
  pthread_join(thread, &result);
  Ref kept = cell(7);
  sp_collect(SP_FULL);
  return CHECK(result == PTHREAD_CANCELED && sum == 1999999000000 &&
               kept->v == 7);
}
