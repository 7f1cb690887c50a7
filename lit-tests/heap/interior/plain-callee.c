// A function that knows nothing of Seedpoint returns a pointer into an object.
// RUN: clang -O2 -DCALLEE -c %s -o %t.o
// RUN: env LEVELS=-O2 %run_case %t ok cc %s %t.o
//
// No file names it if it comes from dlsym. An instrumented one costs nothing.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -DBY_NAME %s %t.o -rdynamic \
// RUN:   -Wl,--wrap=sp_note_callee
#ifdef CALLEE
long *next_word(long *word) { return word + 1; }
#else
#include "case.h"

#ifdef BY_NAME
#include <dlfcn.h>

static volatile int asked;
_Bool __real_sp_note_callee(void *callee);
SP_NATIVE _Bool __wrap_sp_note_callee(void *callee) {
  return asked++, __real_sp_note_callee(callee);
}
#else
long SP_GC *next_word(Ref object);
#endif

int main(void) {
#ifdef BY_NAME
  long SP_GC *(*next_word)(Ref) = dlsym(RTLD_DEFAULT, "next_word");
  Ref (*volatile ours)(long) = cell;
  if (ours(1)->v != 1 || asked)
    return CHECK(0);
#endif
  long SP_GC *SP_GC *holder = SP_NEW_ARRAY(long SP_GC *, 1);
  long SP_GC *word = next_word(cell(42));
  *holder = word;
  sp_collect(SP_FULL);
  busy(10000);
  return CHECK(**holder == 42);
}
#endif
