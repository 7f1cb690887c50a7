// A code generator with LLVM's default options puts constructors in .ctors,
// which lld does not run. The image registers its maps and globals all the same.
// RUN: seedpoint cc -O2 -I%inputs -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: %opt -passes=seedpoint %t.bc | %llc -use-ctors -filetype=obj -o %t.o
// RUN: seedpoint cc -fuse-ld=lld %t.o -o %t
// RUN: %stress %t 2>&1 | FileCheck %inputs/moved.check
#include "case.h"

Ref global;

int main(void) {
  Ref local = cell(20);
  global = cell(22);
  sp_collect(SP_FULL);
  return CHECK(local->v + global->v == 42);
}
