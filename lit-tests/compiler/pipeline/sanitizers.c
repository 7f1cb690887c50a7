// UBSan passes an object's address to one report after another, and none of
// them collects. AddressSanitizer must leave the frame's roots in place.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -fsanitize=undefined %s
// RUN: env LEVELS='-O0 -O2' ASAN_OPTIONS=detect_leaks=0 %run_case %t ok cc -fsanitize=address %s
//
// RUN: seedpoint cc -O2 -fsanitize=undefined -DSHIFT=64 -I%inputs %s -o %t
// RUN: %stress %t 2>&1 | FileCheck %s
// CHECK: runtime error: shift exponent 64
// CHECK: exit: {{.*}} moved={{[1-9]}}
#include "case.h"

#ifndef SHIFT
#define SHIFT 1
#endif
volatile int shift = SHIFT;
volatile long shifted;

NOINLINE long sum(Ref cells[2], struct Cell SP_GC *array, long i) {
  busy(3);
  shifted = cells[0]->v << shift;
  return cells[0]->v + cells[1]->v + array[i].v;
}

int main(void) {
  Ref cells[2] = {cell(1), cell(2)};
  struct Cell SP_GC *array = SP_NEW_ARRAY(struct Cell, 3);
  array[2].v = 4;
  return CHECK(sum(cells, array, 2) == 7);
}
