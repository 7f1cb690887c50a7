// A thread that waits in pthread_once does not hold up a collection made by the
// routine that it waits for.
// RUN: env LEVELS=-O2 %run_case %t ok cc %s
#include "case.h"
#include <pthread.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static Ref shared;
static _Atomic int arrived;

static void initialise(void) {
  shared = cell(5);
  while (arrived < 2)
    usleep(1000);
  for (int i = 0; i < 20; i++) {
    usleep(1000);
    sp_collect(SP_FULL);
  }
}

static void *run(void *sum) {
  Ref own = cell(1);
  arrived++;
  pthread_once(&once, initialise);
  *(long *)sum = own->v + shared->v;
  return 0;
}

int main(void) {
  pthread_t other;
  long sums[2];
  pthread_create(&other, 0, run, &sums[0]);
  run(&sums[1]);
  pthread_join(other, 0);
  return CHECK(sums[0] == 6 && sums[1] == 6);
}
