// A thread that only computes may be cancelled at any moment, even while it is
// stopped at a poll.
//
// RUN: env SETTINGS='SEED=1 RATE=0.001' %try
#include "../Inputs/collector.h"

static Ref root;
static int started, cleaned;

static void clean_up(void *unused) { cleaned += cell(1)->v; }

static void *compute(void *unused) {
  pthread_cleanup_push(clean_up, unused);
  // NOLINTNEXTLINE(cert-pos47-c, concurrency-thread-canceltype-asynchronous)
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0);
  __atomic_store_n(&started, 1, __ATOMIC_RELEASE);
  while ((*(Ref volatile *)&root)->v == 7) {
  }
  pthread_cleanup_pop(0);
  return unused;
}

int main(void) {
  enum { Rounds = 40 };
  root = cell(7);
  start_collector();
  for (int i = 0; i < Rounds; i++) {
    pthread_t thread;
    pthread_create(&thread, 0, compute, 0);
    while (!__atomic_exchange_n(&started, 0, __ATOMIC_ACQ_REL))
      sched_yield();
    pthread_cancel(thread);
    pthread_join(thread, 0);
  }
  stop_collector();
  return CHECK(cleaned == Rounds);
}
