// The collector looks for objects around addresses only once the program has
// said that it must. Each run takes one way by which the first pointer into an
// object can reach the heap. The verifier fails a run that said nothing.
//
// RUN: for level in -O0 -O2; do \
// RUN:   seedpoint cc $level -I %inputs %s -o %t || exit 1; \
// RUN:   for way in 0 1 2 3 4 5 6 7 8 9; do \
// RUN:     %stress %t $way 2>&1 | FileCheck %inputs/moved.check || exit 1; \
// RUN:   done; \
// RUN: done
//
// Code that only reads and writes through such pointers says nothing.
// RUN: seedpoint cc -O2 -DQUIET -S -I %inputs %s -o - | FileCheck %s
// CHECK: sum_twice
// CHECK-NOT: sp_note_interior
#include "case.h"

typedef long SP_GC *Words;

#ifdef QUIET
NOINLINE static long sum(Words from, Words to) {
  long total = 0;
  while (from != to)
    total += *from++ + cell(1)->v;
  return total;
}

long sum_twice(Words array, Ref holder, Ref other) {
  holder->next = other;
  memcpy(sp_raw(array + 1), "seven..", 8);
  return sum(array + 1, array + 4) + sum(array + 2, array + 9);
}
#else
typedef struct Holder SP_GC *Holder;
struct Holder {
  Words words[8];
};
struct Slice {
  Words data;
  long length;
};

NOINLINE static void put(Holder holder, Words words) {
  holder->words[0] = words;
}
NOINLINE static void put_through(Holder holder, Words words, int depth) {
  depth ? put_through(holder, words, depth - 1) : put(holder, words);
}
static void (*volatile put_by_pointer)(Holder, Words) = put;
NOINLINE static Words next(Words words) { return words + 1; }
NOINLINE static struct Slice rest(Words words) {
  return (struct Slice){words + 1, 1};
}
NOINLINE static void advance_all(Holder holder) {
  for (int i = 0; i < 8; i++)
    holder->words[i]++;
}
SP_NATIVE NOINLINE static Words next_by_hand(Words words) { return words + 1; }

int main(int argc, char **argv) {
  Holder holder = SP_NEW(struct Holder);
  Words array = SP_NEW_ARRAY(long, 2);
  array[1] = 42;
  for (int i = 0; i < 8; i++)
    holder->words[i] = array;
  switch (atoi(argv[1])) {
  case 0:
    holder->words[0] = array + 1;
    break;
  case 1:
    put_through(holder, array + 1, argc);
    break;
  case 2:
    put_by_pointer(holder, array + 1);
    break;
  case 3:
    put(holder, next(array));
    break;
  case 4:
    put(holder, rest(array).data);
    break;
  case 5:
    advance_all(holder);
    break;
  case 6:
    put(holder, (Words)((uintptr_t)array + 8));
    break;
  case 7:
    put(holder, (Words)(uintptr_t)memchr(sp_raw(array), 42, 16));
    break;
  case 8:
    __atomic_fetch_add(&holder->words[0], 8, __ATOMIC_RELAXED);
    break;
  default:
    put(holder, next_by_hand(array));
  }
  sp_collect(SP_MINOR);
  sp_collect(SP_FULL);
  return CHECK(*holder->words[0] == 42);
}
#endif
