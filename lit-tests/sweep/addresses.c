// Forked controls agree on an address that no two starts of the program share.
//
// REQUIRES: random-addresses
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// RUN: exits 2 seedpoint sweep --count 4 -- %t | FileCheck %s
// CHECK: the program is nondeterministic
// CHECK: --no-compare
// RUN: seedpoint sweep --count 4 --no-compare -- %t

#include "case.h"

int main(void) {
  Ref object = cell(1);
  busy(100);
  printf("%p\n", sp_raw(object));
  return 0;
}
