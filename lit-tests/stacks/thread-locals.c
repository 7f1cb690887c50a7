// A fiber that is resumed on another thread sees that thread's variables.
//
// RUN: env LEVELS=-O2 %try
// RUN: env LEVELS=-O2 CROSS= %try -fPIC
#include "Inputs/fiber.h"
#include <errno.h>
#include <pthread.h>

enum { TURNS = 4 };
_Thread_local long turn, seen[TURNS];
static pthread_t runner;

static void wanders(Fiber *self) {
  Ref count = cell(0);
  long *first = &turn;
  for (volatile long i = 0;; i++) {
    EXPECT(turn == i && errno == 100 + i && pthread_self() == runner);
    EXPECT((first == &turn) == (i == 0));
    seen[i] = ++count->v;
    yield(self, 0);
  }
}

static Fiber *fiber;

// Each thread outlives the next, so no two have the same addresses.
static void *take_turn(void *number) {
  turn = (long)number;
  runner = pthread_self();
  collect_both();
  errno = 100 + turn;
  resume(fiber);
  EXPECT(seen[turn] == turn + 1);
  pthread_t next;
  if (turn + 1 < TURNS) {
    pthread_create(&next, 0, take_turn, (void *)(turn + 1));
    pthread_join(next, 0);
  }
  return 0;
}

int main(void) {
  fiber = fiber_new(wanders, 0);
  take_turn(0);
  return CHECK(1);
}
