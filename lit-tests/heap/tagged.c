// Tagged words in fields, globals and on the stack. An immediate with the bits
// of a heap address keeps them, while a reference follows its object.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t.low -DMASK=7 -DTAG=1
// RUN: seedpoint cc -O0 -I%inputs %s -o %t.nan -DMASK=0xffff000000000000 \
// RUN:   -DTAG=0xfffc000000000000
// RUN: %t.low | FileCheck %s
// RUN: %t.nan | FileCheck %s
// RUN: %stress %t.low | FileCheck %s
// RUN: %stress %t.nan | FileCheck %s
// CHECK: ok
#include "case.h"

#ifndef TAG
#define MASK 7
#define TAG 1
#endif

struct Box {
  sp_value reference, immediate;
};
static struct Box global;

NOINLINE static uint64_t address_of(Ref object) {
  return (uintptr_t)sp_raw(object);
}

static int holds(sp_value reference, sp_value immediate, uint64_t bits) {
  Ref object = sp_value_to_ref(reference, TAG);
  return object->v == 42 && address_of(object) != bits &&
         sp_value_bits(immediate) == bits;
}

int main(void) {
  sp_tagging(MASK, TAG);
  struct Box SP_GC *old = SP_NEW(struct Box);
  sp_collect(SP_FULL);

  Ref object = cell(42);
  uint64_t bits = address_of(object);
  sp_value reference = sp_value_from_ref(object, TAG);
  sp_value immediate = sp_value_from_bits(bits);
  global.reference = old->reference = reference;
  global.immediate = immediate;
  // The barrier notes this slot, which holds an immediate by the collection.
  *(volatile sp_value SP_GC *)&old->immediate = reference;
  old->immediate = immediate;

  int good = 1;
  for (int kind = SP_MINOR; kind <= SP_FULL; kind++) {
    sp_collect(kind);
    good &= holds(reference, immediate, bits);
    good &= holds(global.reference, global.immediate, bits);
    good &= holds(old->reference, old->immediate, bits);
  }
  return CHECK(good);
}
