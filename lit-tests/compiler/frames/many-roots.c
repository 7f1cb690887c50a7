// Too many references live across too many calls go to the frame's region,
// derived pointers and all, and the map stays linear in the source.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
// RUN: seedpoint cc -O2 -I%inputs -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define {{.*}} @many({{.*}} !seedpoint.region
#include "case.h"

#define TEN(F, n)                                                              \
  F(n##0)                                                                      \
  F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define ALL(F)                                                                 \
  TEN(F, 1)                                                                    \
  TEN(F, 2) TEN(F, 3) TEN(F, 4) TEN(F, 5) TEN(F, 6) TEN(F, 7) TEN(F, 8)
#define MAKE(n) long SP_GC *p##n = (long SP_GC *)cell(n) + field;
#define USE(n) sum += cell(*p##n)->v;

NOINLINE long many(long field) {
  long sum = 0;
  ALL(MAKE)
  ALL(USE)
  return sum;
}

int main(int argc, char **argv) { return CHECK(many(argc) == 3960); }
