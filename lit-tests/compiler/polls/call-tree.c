// A thread is in a huge tree of calls that has no loop, no recursion and no
// allocation. It still stops for another thread's collection, also when the
// tree ends in another file.
// RUN: for level in -O0 -O2; do seedpoint cc $level -pthread -I%inputs %s -o %t \
// RUN:   && timeout 60 %t | grep -x ok || exit; done
// RUN: seedpoint cc -O2 -DBOTTOM -I%inputs -c %s -o %t.o
// RUN: seedpoint cc -O2 -DTOP -pthread -I%inputs %s %t.o -o %t
// RUN: timeout 60 %t | grep -x ok
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

extern atomic_int stop;

// Each level calls the one below eight times, so the top one runs until `stop`.
int level0(void);
#ifndef TOP
atomic_int stop;
NOINLINE int level0(void) { return stop; }
#endif

#ifndef BOTTOM
static atomic_int running;

#define LEVEL(name, f)                                                         \
  NOINLINE static int name(void) {                                             \
    return f() || f() || f() || f() || f() || f() || f() || f();               \
  }
LEVEL(level1, level0);
LEVEL(level2, level1);
LEVEL(level3, level2);
LEVEL(level4, level3);
LEVEL(level5, level4);
LEVEL(level6, level5);
LEVEL(level7, level6);
LEVEL(level8, level7);
LEVEL(level9, level8);
LEVEL(level10, level9);
LEVEL(level11, level10);
LEVEL(level12, level11);

static void *searcher(void *unused) {
  Ref kept = cell(7);
  running = 1;
  int stopped = level12();
  return (void *)(stopped ? kept->v : 0);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, searcher, 0);
  while (!running)
    usleep(1000);
  sp_collect(SP_FULL);
  sp_stats stats;
  sp_stats_get(&stats);
  stop = 1;
  void *result;
  pthread_join(thread, &result);
  return CHECK((long)result == 7 && stats.objects_moved);
}
#endif
