// Both hand-made routes give a program that runs and moves objects.
// RUN: seedpoint config --cflags > %t.cflags
// RUN: seedpoint config --libs > %t.libs
//
// RUN: clang -O2 -g -fpass-plugin=%plugin @%t.cflags -I%inputs %s @%t.libs -o %t
// RUN: %stress %t 2>&1 | FileCheck %s
//
// RUN: clang -O2 -Xclang -disable-llvm-passes @%t.cflags -I%inputs -c -emit-llvm %s -o %t.bc
// RUN: %opt -passes=seedpoint %t.bc | %llc -filetype=obj -o %t.o
// RUN: clang %t.o @%t.libs -o %t
// RUN: %stress %t 2>&1 | FileCheck %s
//
// A front end may optimise between the phases.
// RUN: %opt -passes=seedpoint-early %t.bc | opt -O2 | %opt -passes=seedpoint-late | %llc -filetype=obj -o %t.o
// RUN: clang %t.o @%t.libs -o %t
// RUN: %stress %t 2>&1 | FileCheck %s
//
// Stopping half way is an error, never a program without maps.
// RUN: %opt -passes=seedpoint-early %t.bc -o %t.early.bc
// RUN: not %llc %t.early.bc -o %t.s 2>&1 | FileCheck %s --check-prefix=HALF
// HALF: error: {{.*}} reached code generation without Seedpoint's late phase
//
// CHECK-DAG: {{^}}ok
// CHECK-DAG: exit: {{.*}} moved={{[1-9]}}
#include "case.h"

int main(void) {
  Ref kept = cell(5);
  long sum = busy(100);
  return CHECK(kept->v == 5 && sum == 4950);
}
