// A second thread that collects again and again.
#pragma once
#include "case.h"

#include <pthread.h>
#include <sched.h>

static pthread_t collector;
static int collector_stops;
static long collections;

static void *keep_collecting(void *unused) {
  while (!__atomic_load_n(&collector_stops, __ATOMIC_ACQUIRE)) {
    cell(0);
    sp_collect(__atomic_add_fetch(&collections, 1, __ATOMIC_RELEASE) % 4
                   ? SP_MINOR
                   : SP_FULL);
    sched_yield();
  }
  return unused;
}

static void start_collector(void) {
  pthread_create(&collector, 0, keep_collecting, 0);
}

static void stop_collector(void) {
  __atomic_store_n(&collector_stops, 1, __ATOMIC_RELEASE);
  pthread_join(collector, 0);
}
