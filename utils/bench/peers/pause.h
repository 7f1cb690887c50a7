// Times a peer's collections, and prints the longest at exit for the harness.
#ifndef SEEDPOINT_BENCH_PAUSE_H
#define SEEDPOINT_BENCH_PAUSE_H

#include "../probes/clock.h"

#include <stdio.h>

static long pause_start, pause_longest;

static void pause_begin(void) { pause_start = nanoseconds(CLOCK_MONOTONIC); }

static void pause_end(void) {
  long length = nanoseconds(CLOCK_MONOTONIC) - pause_start;
  if (length > pause_longest)
    pause_longest = length;
}

__attribute__((destructor)) static void pause_report(void) {
  fprintf(stderr, "pause_ns=%ld\n", pause_longest);
}

#endif
