// Foreign code calls a hand-managed function, under which nothing moves, and
// then waits for a collection.
//
// RUN: %try
#include "../Inputs/foreign.h"

int call_then_wait(int (*callback)(void), const long *count);

#ifdef FOREIGN
int call_then_wait(int (*callback)(void), const long *count) {
  int result = callback();
  await_collections(count);
  return result;
}
#else
#include "../Inputs/collector.h"

static Ref root;

SP_NATIVE static int stays_put(void) {
  Ref before = *(Ref volatile *)&root;
  for (int i = 0; i < 20; i++)
    sched_yield();
  return before == *(Ref volatile *)&root && before->v == 7;
}

int main(void) {
  start_collector();
  int right = 1;
  for (int i = 0; i < 20; i++) {
    root = cell(7);
    right &= call_then_wait(stays_put, &collections);
  }
  stop_collector();
  return CHECK(right);
}
#endif
