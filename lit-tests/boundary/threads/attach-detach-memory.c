// A foreign thread attaches, allocates one object and detaches for each of many
// events. Memory use follows what is allocated, not the number of attachments.
//
// RUN: env SETTINGS='STATS=1' CROSS= %try
#include "case.h"
#include <pthread.h>
#include <sys/resource.h>

enum { EVENTS = 30000 };
static long sum;

NOINLINE static void on_event(long number) { sum += cell(number)->v; }

SP_NATIVE static void *event_loop(void *unused) {
  for (long i = 0; i < EVENTS; i++) {
    sp_thread_attach();
    on_event(i);
    sp_thread_detach();
  }
  return 0;
}

SP_NATIVE static void start(pthread_t *thread) {
  pthread_create(thread, 0, event_loop, 0);
}

int main(void) {
  pthread_t thread;
  Ref kept = cell(7);
  start(&thread);
  pthread_join(thread, 0);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("peak: %ld MiB\n", usage.ru_maxrss >> 10);
  sp_collect(SP_MINOR);
  return CHECK(kept->v == 7 && sum == EVENTS * (EVENTS - 1L) / 2 &&
               usage.ru_maxrss < 200 << 10);
}
