// A function that knows nothing of Seedpoint returns a pointer into an object.
// RUN: clang -O2 -DCALLEE -c %s -o %t.o
// RUN: env LEVELS=-O2 %run_case %t ok cc %s %t.o
#ifdef CALLEE
long *next_word(long *word) { return word + 1; }
#else
#include "case.h"

long SP_GC *next_word(Ref object);

int main(void) {
  long SP_GC *SP_GC *holder = SP_NEW_ARRAY(long SP_GC *, 1);
  long SP_GC *word = next_word(cell(42));
  *holder = word;
  sp_collect(SP_FULL);
  return CHECK(**holder == 42);
}
#endif
