// Threads share one queue of fibers, which allocate, wait, call foreign code,
// start others and are abandoned, while a timer's handler allocates too. Each
// fiber checks its own frames whenever it runs.
//
// RUN: env LEVELS=-O2 SETTINGS="SEED=1 RATE=0.002 PROTECT=1 VERIFY=1" %try
// RUN: seedpoint cc -O2 -I %inputs %s -o %t/native
// RUN: env SEEDPOINT_NURSERY=16K %t/native 2 | FileCheck %s
// CHECK: seed 2
// CHECK-NEXT: ok
#include "Inputs/fiber.h"
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { THREADS = 4, QUEUE = 16 };

// The owners of the fibers that are ready. One that is dropped is garbage.
static Ref queue[QUEUE];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic long started, freed;
static _Thread_local Ref starting;
static long seed, steps;

static unsigned draw(unsigned *state, unsigned bound) {
  return (unsigned)rand_r(state) % bound;
}

NOINLINE static void refill(Fiber *self, Ref *lent, long value) {
  yield(self, 0);
  *lent = cell(value);
}

NOINLINE static void wander(Fiber *self, unsigned *state, long depth) {
  Ref mine = cell(depth), lent = 0;
  for (unsigned left = draw(state, 4); left; left--) {
    switch (draw(state, 6)) {
    case 0:
      busy(draw(state, 200));
      break;
    case 1:
      refill(self, &lent, depth);
      break;
    case 2:
      sched_yield();
      break;
    default:
      if (depth < 12)
        wander(self, state, depth + 1);
    }
    mine->next = cell(-depth);
    yield(self, 0);
    EXPECT(mine->v == depth && mine->next->v == -depth &&
           (!lent || lent->v == depth));
  }
}

static void body(Fiber *self) {
  Ref owner = starting;
  unsigned state = (unsigned)self->value;
  starting = 0;
  for (int i = 0; i < 3; i++)
    wander(self, &state, 0);
  EXPECT(owner->v == (long)self);
}

static void release(sp_ref owner) {
  fiber_free((Fiber *)((Ref)owner)->v);
  freed++;
}

static Ref exchange(unsigned place, Ref with) {
  pthread_mutex_lock(&lock);
  Ref was = queue[place];
  queue[place] = with;
  pthread_mutex_unlock(&lock);
  return was;
}

NOINLINE static void step(unsigned *state) {
  Ref owner = exchange(draw(state, QUEUE), 0);
  if (!owner) {
    starting = owner = cell(0);
    Fiber *fiber = fiber_new(body, owner);
    fiber->value = draw(state, 1 << 30);
    owner->v = (long)fiber;
    sp_finalize(owner, release);
    started++;
  }
  Fiber *fiber = (Fiber *)owner->v;
  resume(fiber);
  while (owner && !fiber->finished) {
    owner = exchange(draw(state, QUEUE), owner);
    if (draw(state, 4) == 0)
      break;
  }
  sp_keep_alive(owner);
}

static void *work(void *index) {
  unsigned state = (unsigned)(seed * THREADS + (long)index);
  for (long i = 0; i < steps; i++) {
    step(&state);
    if (draw(&state, 200) == 0)
      sp_collect(draw(&state, 4) ? SP_MINOR : SP_FULL);
    sp_run_finalizers();
  }
  return 0;
}

static void on_timer(int number) { EXPECT(busy(3) == 3); }

int main(int count, char **words) {
  seed = count > 1 ? atol(words[1]) : 1;
  steps = count > 2 ? atol(words[2]) : 1500;
  printf("seed %ld\n", seed);
  fflush(stdout);
  struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
  sigaction(SIGALRM, &action, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, 0);
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, work, (void *)i);
  for (long i = 0; i < THREADS; i++)
    pthread_join(threads[i], 0);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
  for (unsigned i = 0; i < QUEUE; i++)
    exchange(i, 0);
  sp_collect(SP_FULL);
  sp_run_finalizers();
  return CHECK(started > QUEUE && freed == started);
}
