// A reference is used in a handler.
// RUN: %run_case %t ok c++ %s
#include "case.h"
NOINLINE void thrower(int x) {
  sp_collect(SP_FULL);
  if (x)
    throw 42;
}
int main(int c, char **argv) {
  Ref a = cell(3);
  try {
    thrower(c - 1);
    thrower(c);
  } catch (int e) {
    sp_collect(SP_FULL);
    return CHECK(e == 42 && a->v == 3);
  }
  return CHECK(0);
}
