// Hand-managed code keeps its addresses until its next point that may collect,
// whatever other threads do.
//
// RUN: env SETTINGS='SEED=1 RATE=0.01 PROTECT=1' %try
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>

struct Machine {
  Ref stack[64];
  struct Cell
      *cursor; // a raw address, in memory that the collector never reads
};
static atomic_int done;

SP_NATIVE static long interpret(struct Machine *m) {
  long sum = 0;
  for (int round = 0; round < 300; round++) {
    Ref fresh = SP_NEW(struct Cell);
    fresh->v = round;
    m->stack[0] = fresh;
    *(struct Cell *volatile *)&m->cursor = sp_raw(m->stack[0]);
    for (int i = 0; i < 2000; i++)
      memmove(&m->stack[1], &m->stack[0], 63 * sizeof(Ref));
    sum += (*(struct Cell *volatile *)&m->cursor)->v + m->stack[63]->v;
  }
  return sum;
}

static void *churn(void *unused) {
  while (!done)
    busy(100);
  return unused;
}

int main(void) {
  struct Machine *m = calloc(1, sizeof *m);
  sp_root_add(m->stack, 64);
  pthread_t other;
  pthread_create(&other, 0, churn, 0);
  long (*volatile entry)(struct Machine *) = interpret;
  long sum = entry(m);
  done = 1;
  pthread_join(other, 0);
  return CHECK(sum == 299 * 300);
}
