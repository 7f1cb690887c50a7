// Seedpoint's allocation macros over a peer's `allocate`. `scanned` says that
// the object may hold references, and so must be zeroed.
#ifndef SEEDPOINT_BENCH_PEER_H
#define SEEDPOINT_BENCH_PEER_H

#define SP_GC
#define SP_NEW(T) ((T *)allocate(sizeof(T), 1))
#define SP_NEW_ARRAY(T, n) ((T *)allocate(sizeof(T) * (n), 1))
#define NEW_TEXT(T, n) ((T *)allocate(sizeof(T) + (n), 0))
#define NEW_NUMBERS(T, n) ((T *)allocate(sizeof(T) * (n), 0))

#endif
