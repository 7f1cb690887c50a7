// Threads end by returning, by pthread_exit and by cancellation in a blocking
// call, while another collects. A key's destructor may still allocate.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// RUN: %stress %t | FileCheck %s
// CHECK: ok
#include "case.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { Threads = 30 };

static pthread_key_t key;
static atomic_long farewells;

static void farewell(void *value) {
  Ref last = cell(value != 0);
  sp_collect(SP_MINOR);
  farewells += last->v;
}

static void *live(void *way) {
  pthread_setspecific(key, &key);
  Ref held = cell((long)way);
  if (held->v == 1)
    pthread_exit(0);
  while (held->v == 2)
    sleep(100);
  return 0;
}

int main(void) {
  pthread_key_create(&key, farewell);
  for (long i = 0; i < Threads; i++) {
    pthread_t thread;
    pthread_create(&thread, 0, live, (void *)(i % 3));
    sp_collect(SP_FULL);
    if (i % 3 == 2)
      pthread_cancel(thread);
    for (int j = 0; j < 20; j++)
      sp_collect(SP_FULL);
    pthread_join(thread, 0);
  }
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(farewells == Threads && stats.objects_moved >= Threads);
}
