// A union that an inlined call takes by value is no barrier to the optimiser.
// RUN: seedpoint cc -O2 -I%inputs -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define {{.*}} @three(
// CHECK: ret i64 3
#include "case.h"

union Word {
  long number;
  Ref object;
};

static union Word add(union Word a, union Word b) {
  return (union Word){a.number + b.number};
}

long three(void) { return add((union Word){1}, (union Word){2}).number; }
