// A language's own switch works however it is reached, and fibers move between
// threads that collect meanwhile.
//
// RUN: env SETTINGS="SEED=1 RATE=0.05 PROTECT=1 VERIFY=1" %try
#include "Inputs/fiber.h"
#include "Inputs/switch.h"
#include <pthread.h>

typedef struct Task {
  void *own, *scheduler;
  long rounds;
  int done;
} Task;

typedef struct {
  void **from, **to;
} Switch;

SP_NATIVE static void by_native(void *what) {
  switch_stacks(((Switch *)what)->from, *((Switch *)what)->to);
}

static void by_instrumented(void *what) {
  switch_stacks(((Switch *)what)->from, *((Switch *)what)->to);
}

__attribute__((naked, noinline)) static void naked(void **from, void *to) {
  __asm__(SWITCH_CODE);
}

static void by_naked(void *what) {
  naked(((Switch *)what)->from, *((Switch *)what)->to);
}

// This is native with no annotation, since only sp_stack_switch calls it.
static void by_anything(void *what) {
  EXPECT(what);
  switch_stacks(((Switch *)what)->from, *((Switch *)what)->to);
}

// Each switch is made in the next of several ways, the last two with no wrapper.
static void transfer(void **from, void **to) {
  static void (*const ways[])(void *) = {by_native, by_instrumented, by_naked};
  static _Atomic unsigned turn;
  unsigned way = (turn++ * 2654435761U >> 16) % 6;
  if (way < 3)
    sp_stack_switch(ways[way], &(Switch){from, to});
  else if (way == 3)
    sp_stack_switch(by_anything, &(Switch){from, to});
  else if (way == 4)
    naked(from, *to);
  else
    switch_stacks(from, *to);
}

enum { TASKS = 12, THREADS = 3, ROUNDS = 60 };
static _Thread_local Task *starting;

static void work(void) {
  Task *self = starting;
  Ref list = 0;
  for (long i = 1; i <= ROUNDS; i++) {
    // The allocation is inline, and each time uses another thread's buffer.
    Ref head = SP_NEW(struct Cell);
    head->v = i;
    head->next = list;
    list = head;
    if (i % 16 == 0)
      sp_collect(i % 32 ? SP_MINOR : SP_FULL);
    transfer(&self->own, &self->scheduler);
  }
  for (; list; list = list->next)
    self->rounds += list->v;
  self->done = 1;
  transfer(&self->own, &self->scheduler);
}

SP_NATIVE static void native_entry(void) { work(); }

static void variadic_entry(void *from, ...) { work(); }

static Task tasks[TASKS];
static pthread_barrier_t round_over;

// In each round a thread takes the tasks that its neighbour had.
static void *schedule(void *first) {
  Ref resumed = cell(0);
  for (long round = 0; round <= ROUNDS; round++) {
    for (long i = ((long)first + round) % THREADS; i < TASKS; i += THREADS) {
      starting = &tasks[i];
      transfer(&tasks[i].scheduler, &tasks[i].own);
      resumed->v++;
    }
    pthread_barrier_wait(&round_over);
  }
  EXPECT(resumed->v == (ROUNDS + 1) * TASKS / THREADS);
  return 0;
}

int main(void) {
  void (*const entries[])(void) = {work, native_entry,
                                   (void (*)(void))variadic_entry};
  for (int i = 0; i < TASKS; i++) {
    // The page above each stack cannot be read.
    char *memory =
        mmap(0, 2 * STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, STACK, PROT_READ | PROT_WRITE);
    sp_stack_add(memory, STACK, 0);
    tasks[i].own = prepare_stack(memory + STACK, entries[i / 4]);
  }
  pthread_t threads[THREADS];
  pthread_barrier_init(&round_over, 0, THREADS);
  for (long i = 1; i < THREADS; i++)
    pthread_create(&threads[i], 0, schedule, (void *)i);
  schedule(0);
  for (long i = 1; i < THREADS; i++)
    pthread_join(threads[i], 0);
  collect_both();
  for (int i = 0; i < TASKS; i++)
    EXPECT(tasks[i].done && tasks[i].rounds == ROUNDS * (ROUNDS + 1) / 2);
  return CHECK(1);
}
