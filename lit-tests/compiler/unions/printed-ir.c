// The text of a module can be read back when only a global has a union's type.
// RUN: seedpoint cc -O2 -I%inputs -S -emit-llvm %s -o %t.ll
// RUN: llvm-as %t.ll -o %t.bc
#include "case.h"

struct Value {
  int kind;
  union {
    long number;
    Ref object;
  } as;
};
struct Value last;
