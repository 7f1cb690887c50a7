// A program that overwrites a dead object's header runs the same with
// protection as without: the history does not trust headers.
//
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// RUN: %t | FileCheck %s
// RUN: env SEEDPOINT_PROTECT=1 %t | FileCheck %s
// CHECK: ok

#include "case.h"

NOINLINE static void overrun(long index) {
  volatile long SP_GC *pair = SP_NEW_ARRAY(long, 2);
  Ref neighbour = cell(1);
  pair[index] = 0x1000;
  sp_keep_alive(neighbour);
}

int main(int argc, char **argv) {
  (void)argv;
  overrun(argc + 1);
  return CHECK(busy(300000) == 44999850000);
}
