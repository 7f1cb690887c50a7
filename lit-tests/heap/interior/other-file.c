// A pointer to a field that is passed to another file is announced only if the
// function there may keep it.
//
// RUN: seedpoint cc -O2 -DCALLEE -I %inputs -c %s -o %t.o
// RUN: seedpoint cc -O2 -I %inputs %s %t.o -Wl,--wrap=sp_note_interior -o %t
// RUN: %stress %t 2>&1 | FileCheck %inputs/moved.check
#include "case.h"

typedef long SP_GC *Word;
void add(Word to, Word SP_GC *unused, long amount);
void keep(Word kept, Word SP_GC *into);

#ifdef CALLEE
void add(Word to, Word SP_GC *unused, long amount) { *to += cell(amount)->v; }
void keep(Word kept, Word SP_GC *into) { *into = kept; }
#else
static volatile int announced;
void __real_sp_note_interior(void);
SP_NATIVE void __wrap_sp_note_interior(void) {
  announced++, __real_sp_note_interior();
}

int main(void) {
  Word SP_GC *holder = SP_NEW_ARRAY(Word, 2);
  Ref counter = cell(1);
  add(&counter->v, holder + 1, 2);
  int quiet = !announced;
  keep(&counter->v, holder + 1);
  sp_collect(SP_FULL);
  return CHECK(quiet && announced == 1 && *holder[1] == 3);
}
#endif
