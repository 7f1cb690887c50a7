// Control-C interrupts a loop, and its handler joins a thread that still has
// work to do. No collection can run meanwhile, so the heap must grow instead.
// The loop makes foreign calls in every other round, so that some signals
// arrive as it crosses the boundary.
//
// RUN: env SETTINGS='NURSERY=64k SEED=1 RATE=0.01 PROTECT=1' LEVELS=-O2 %try
// RUN: seedpoint cc -O2 -I %inputs %s -o %t/program
// RUN: %t/program explicit 2>&1 | FileCheck %s
// CHECK: sp_collect did not collect, since thread t0 has been in a signal
// CHECK: ok
#include "case.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

static pthread_t first, worker;
static sem_t interrupted;
static volatile sig_atomic_t in_loop, joined, collects_explicitly;
static Ref list;

static void *work(void *unused) {
  while (!in_loop)
    sched_yield();
  pthread_kill(first, SIGINT);
  sem_wait(&interrupted);
  for (long i = 1; i <= 200000; i++) {
    Ref node = cell(1);
    if (i % 1000 == 0)
      node->next = list, list = node;
  }
  if (collects_explicitly)
    sp_collect(SP_FULL);
  return unused;
}

// NOLINTBEGIN(bugprone-signal-handler): this is what is under test.
static void finish(int number) {
  (void)number;
  sem_post(&interrupted);
  pthread_join(worker, 0);
  joined = 1;
}
// NOLINTEND(bugprone-signal-handler)

int main(int count, char **arguments) {
  (void)arguments;
  collects_explicitly = count > 1;
  int rounds = collects_explicitly ? 1 : 8, right = 1;
  int (*volatile foreign)(int) = abs;
  first = pthread_self();
  sem_init(&interrupted, 0, 0);
  signal(SIGINT, finish);
  for (int round = 0; round < rounds; round++) {
    Ref mine = cell(round);
    joined = in_loop = 0;
    pthread_create(&worker, 0, work, 0);
    for (in_loop = 1; !joined;)
      if (round % 2)
        foreign(round);
    sp_collect(SP_MINOR);
    right &= mine->v == round;
  }
  long total = 0;
  for (Ref node = list; node; node = node->next)
    total += node->v;
  return CHECK(right && total == 200L * rounds);
}
