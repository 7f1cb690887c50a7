// Two thousand threads allocate at once. The program finishes in seconds, as
// one thread would with the same work.
//
// RUN: env SETTINGS='STATS=1' LEVELS=-O2 CROSS= %try
#include "case.h"
#include <pthread.h>

enum { THREADS = 2000, WORK = 20000 };
static pthread_barrier_t all;

static void *worker(void *unused) {
  Ref kept = cell(7);
  pthread_barrier_wait(&all);
  long sum = busy(WORK);
  pthread_barrier_wait(&all);
  return (void *)(sum + kept->v);
}

int main(void) {
  static pthread_t threads[THREADS];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256 << 10);
  pthread_barrier_init(&all, 0, THREADS);
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], &small, worker, 0))
      return 2;
  int right = 1;
  for (int i = 0; i < THREADS; i++) {
    void *result;
    pthread_join(threads[i], &result);
    right &= (long)result == WORK * (WORK - 1L) / 2 + 7;
  }
  return CHECK(right);
}
