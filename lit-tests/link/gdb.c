// At -O0 a debugger sees a variable before and after its object moves.
// REQUIRES: gdb
// RUN: %cc -O0 -g %s -o %t
// RUN: gdb -nx -batch -ex 'break stopHere' -ex run \
// RUN:   -ex up -ex 'print Held' -ex 'print Held->v' -ex continue \
// RUN:   -ex up -ex 'print Held != $1' -ex 'print Held->v' \
// RUN:   -ex 'print Pair[1] == Held' %t | FileCheck %s
// CHECK: $2 = 42
// CHECK: $3 = 1
// CHECK: $4 = 42
// CHECK: $5 = 1
#include "case.h"

static void stopHere(void) {}

int main(void) {
  Ref Held = cell(42);
  Ref Pair[2] = {NULL, Held};
  stopHere();
  sp_collect(SP_MINOR);
  stopHere();
  return Pair[1] != Held;
}
