// Layouts are derived from types of every shape.
// RUN: %run_case %t ok cc %s
// RUN: not seedpoint cc -DREFUSED -I%inputs -c %s -o %t 2>&1 | FileCheck %s
#include "case.h"

struct Wide {
  char text[1000];
  struct {
    long key;
    Ref values[3];
  } rows[40];
  Ref last;
};
struct Flex {
  Ref first;
  char tag;
  struct Cell items[];
};
struct Aligned {
  _Alignas(64) Ref inner;
};

#ifdef REFUSED
struct __attribute__((packed)) Packed {
  char tag;
  Ref inner;
};
// CHECK: layouts.c:[[@LINE+1]]:{{.*}} 'struct Packed' holds a misaligned
sp_ref packed(void) { return SP_NEW(struct Packed); }
// CHECK: layouts.c:[[@LINE+1]]:{{.*}} does not end in a flexible array member
sp_ref inflexible(void) { return SP_NEW_FLEX(struct Cell, 2); }
#endif

int main(int argc, char **argv) {
  struct Wide SP_GC *wide = SP_NEW(struct Wide);
  struct Flex SP_GC *flex = SP_NEW_FLEX(struct Flex, argc + 4);
  struct Aligned SP_GC *aligned = SP_NEW(struct Aligned);
  long SP_GC *words = SP_NEW_ARRAY(long, 2);
  for (int i = 0; i < 120; i++)
    wide->rows[i / 3].values[i % 3] = cell(i);
  wide->last = flex->first = flex->items[4].next = aligned->inner = cell(7);
  // An integer that equals an address is not a reference, and must not change.
  words[0] = wide->rows[39].key = (long)wide->last;
  long before = words[0];
  sp_collect(SP_FULL);

  long sum = 0;
  for (int i = 0; i < 120; i++)
    sum += wide->rows[i / 3].values[i % 3]->v;
  Ref last = wide->last;
  return CHECK(sum == 7140 && last->v == 7 && flex->first == last &&
               flex->items[4].next == last && aligned->inner == last &&
               (long)aligned % 64 == 0 && (long)last != before &&
               words[0] == before && wide->rows[39].key == before &&
               sp_length(flex) == 5 && sp_length(words) == 2 &&
               sp_length(wide) == 0 && !flex->items[3].next &&
               sp_type_of(last) == SP_TYPE(struct Cell));
}
