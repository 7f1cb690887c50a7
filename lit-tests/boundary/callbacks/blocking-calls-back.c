// A native event loop runs under sp_blocking and calls back into instrumented
// code. The callback may use the heap like any other code.
//
// RUN: %try
#include "case.h"
#include <unistd.h>

static Ref events;

static void on_event(long number) {
  Ref event = cell(number);
  event->next = events;
  events = event;
  sp_collect(SP_MINOR);
}

SP_NATIVE static void *event_loop(void *callback) {
  for (long i = 1; i <= 3; i++) {
    usleep(1000);
    ((void (*)(long))callback)(i);
  }
  return 0;
}

int main(void) {
  Ref sum = cell(0);
  sp_blocking(event_loop, (void *)on_event);
  for (Ref event = events; event; event = event->next)
    sum->v += event->v;
  return CHECK(sum->v == 6);
}
