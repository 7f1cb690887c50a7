// A thread is in a long native computation that is given no managed memory and
// makes no system call. Other threads collect meanwhile, without waiting for
// its end.
//
// RUN: %try
#ifdef FOREIGN
#include <stdatomic.h>

// Stirs a number until it is told to stop.
unsigned long search(atomic_int *running, atomic_int *stop) {
  unsigned long state = 1;
  *running = 1;
  while (!*stop)
    state = state * 5 + 2;
  return state;
}
#else
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

unsigned long search(atomic_int *running, atomic_int *stop);

static atomic_int running, stop;

static void *searcher(void *unused) {
  Ref kept = cell(7);
  unsigned long found = search(&running, &stop);
  return (void *)(found % 2 ? kept->v : 0);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, searcher, 0);
  while (!running)
    usleep(1000);
  sp_collect(SP_FULL);
  stop = 1;
  void *result;
  pthread_join(thread, &result);
  return CHECK((long)result == 7);
}
#endif
