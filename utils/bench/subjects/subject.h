// What the programs in this folder share. Mutants of them measure how often a
// schedule catches a bug, so no policy may be tuned on them.
#ifndef SEEDPOINT_BENCH_SUBJECT_H
#define SEEDPOINT_BENCH_SUBJECT_H

#include <seedpoint/gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline unsigned below(unsigned *state, unsigned limit) {
  *state = *state * 1664525 + 1013904223;
  return (*state >> 12) % limit;
}

static inline unsigned long mix(unsigned long sum, unsigned long term) {
  return (sum * 31 + term) % 1000000007;
}

#endif
