#ifndef SEEDPOINT_BENCH_CLOCK_H
#define SEEDPOINT_BENCH_CLOCK_H

#include <time.h>

static inline long nanoseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif
