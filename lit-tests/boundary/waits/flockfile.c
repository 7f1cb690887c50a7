// One thread waits in flockfile, and the thread that holds the stream collects.
// The collection does not wait for the flockfile.
//
// RUN: %try
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int started;

static void *logger(void *unused) {
  Ref kept = cell(7);
  started = 1;
  flockfile(stdout);
  printf("second %ld\n", kept->v);
  funlockfile(stdout);
  return (void *)kept->v;
}

int main(void) {
  pthread_t thread;
  flockfile(stdout);
  pthread_create(&thread, 0, logger, 0);
  while (!started)
    usleep(1000);
  usleep(100000);
  sp_collect(SP_FULL);
  puts("first");
  funlockfile(stdout);
  void *result;
  pthread_join(thread, &result);
  return CHECK((long)result == 7);
}
