// A library starts a thread of its own, and calls instrumented code from it.
// The callback uses the heap with no set-up.
//
// RUN: %try
#ifdef FOREIGN
#include <pthread.h>

static void *start(void *callback) {
  for (long i = 1; i <= 3; i++)
    ((void (*)(long))callback)(i);
  return 0;
}

void run_in_background(void (*callback)(long)) {
  pthread_t thread;
  pthread_create(&thread, 0, start, callback);
  pthread_join(thread, 0);
}
#else
#include "case.h"

void run_in_background(void (*callback)(long));

static Ref total;

static void on_event(long number) {
  Ref before = total;
  total = cell(before->v + number);
  total->next = before;
  sp_collect(SP_MINOR);
}

int main(void) {
  Ref first = total = cell(0);
  run_in_background(on_event);
  return CHECK(total->v == 6 && total->next->next->next == first);
}
#endif
