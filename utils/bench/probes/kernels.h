#ifndef SEEDPOINT_BENCH_KERNELS_H
#define SEEDPOINT_BENCH_KERNELS_H

#include "../workloads/workload.h"

typedef struct Node SP_GC *Ref;
struct Node {
  Ref next, left, right;
  long key;
};

extern long SP_GC *numbers;
extern double SP_GC *matrices;
extern Ref SP_GC *nodes;
extern Ref root;
extern long length, side;

// The last has no name.
extern const struct Kernel {
  const char *name;
  long (*run)(long round);
  long rounds;
} kernels[];

#endif
