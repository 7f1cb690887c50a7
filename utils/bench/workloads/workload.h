// Lets one source run on Seedpoint and on each peer that C can link.
#ifndef SEEDPOINT_BENCH_WORKLOAD_H
#define SEEDPOINT_BENCH_WORKLOAD_H

#include <stdio.h>
#include <stdlib.h>

#ifdef PEER_HEADER
#include PEER_HEADER
#else
#include <seedpoint/gc.h>
// For objects that hold no references, which a conservative peer must be told.
#define NEW_TEXT(T, n) SP_NEW_FLEX(T, n)
#define NEW_NUMBERS(T, n) SP_NEW_ARRAY(T, n)
#define COLLECT() sp_collect(SP_FULL)
#endif

// RELEASE marks where an object dies, for the peer that frees by hand.
#ifndef RELEASE
#define RELEASE(object) ((void)(object))
#endif

static inline long size_argument(int argc, char **argv, long usual) {
  return argc > 1 ? atol(argv[1]) : usual;
}

static inline long next_random(long x) {
  return (x * 1103515245 + 12345) & 0x7fffffff;
}

static inline long add_to_checksum(long sum, long term) {
  return (sum + term) & 0xffffffffff;
}

#endif
