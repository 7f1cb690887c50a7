// A recursive call clears a mark, even in a function that holds no reference.
// Without one, each scheduled collection would walk the whole of a deep stack.
// RUN: seedpoint cc -O0 -S -emit-llvm %s -o - | FileCheck %s
// RUN: seedpoint cc -O2 -S -emit-llvm %s -o - | FileCheck %s

// CHECK: statepoint{{.*}} @depth,{{.*}} "deopt"(i32 8, ptr
long depth(long n) { return n ? depth(n - 1) % 1000 + 1 : 0; }
