// Two functions have the same instructions, but one has references in its local and the other tagged words.
// With function merging on, each keeps its own roots.
// RUN: env LEVELS=-O2 %run_case %t ok cc -Xclang -fmerge-functions %s
#include "case.h"
#define TAG 0xfffc000000000000

NOINLINE long add_references(void *memory) {
  Ref *slots = memory;
  slots[0] = cell(1), slots[1] = cell(2);
  sp_collect(SP_FULL);
  return slots[0]->v + slots[1]->v;
}

NOINLINE long add_values(void *memory) {
  sp_value *slots = memory;
  slots[0] = sp_value_from_ref(cell(3), TAG),
  slots[1] = sp_value_from_ref(cell(4), TAG);
  sp_collect(SP_FULL);
  return ((Ref)sp_value_to_ref(slots[0], TAG))->v +
         ((Ref)sp_value_to_ref(slots[1], TAG))->v;
}

NOINLINE long with_references(long (*use)(void *)) {
  Ref slots[2];
  return use(slots);
}

NOINLINE long with_values(long (*use)(void *)) {
  sp_value slots[2];
  return use(slots);
}

int main(void) {
  sp_tagging(0xffff000000000000, TAG);
  return CHECK(with_references(add_references) == 3 &&
               with_values(add_values) == 7);
}
