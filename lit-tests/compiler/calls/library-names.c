// A program's own `accept` and `exp` are not the C library's: the first does not
// block, and the second is no leaf.
// RUN: seedpoint cc -O2 -fno-builtin -DDEFINITIONS -I%inputs -c %s -o %t.o
// RUN: env LEVELS=-O2 %run_case %t ok cc -fno-builtin %s %t.o
#include "case.h"

Ref accept(long token);
long exp(long depth);

#ifdef DEFINITIONS
Ref accept(long token) { return cell(token); }
long exp(long depth) { return busy(depth); }
#else
int main(void) {
  Ref first = accept(1), second = accept(2);
  long sum = exp(4);
  return CHECK(first->v + second->v + sum == 9);
}
#endif
