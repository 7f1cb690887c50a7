// A reference is stored where its holder has no slot, and the compiler cannot
// see that. The runtime stops. Numbers that look like addresses are no fault.
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s --check-prefix=FINE
// RUN: not --crash %t store 2>&1 | FileCheck %s
// RUN: not --crash %t one among-many 2>&1 | FileCheck %s
// FINE: ok
// CHECK: a reference to a 'struct Cell' was stored at offset 8 of a 'long[]', which has no slot
#define SAYS_LIVE
#include "union-value.h"

union Small {
  long number;
  Ref reference;
};

NOINLINE void store(Ref SP_GC *slot, Ref object) { *slot = object; }
NOINLINE void copy(void SP_GC *to, const void SP_GC *from, size_t size) {
  __builtin_memcpy(to, from, size);
}

NOINLINE void keep(union Small SP_GC *to, union Small number) { *to = number; }

int main(int argc, char **argv) {
  long SP_GC *numbers = SP_NEW_ARRAY(long, 4);
  Value SP_GC *value = SP_NEW(Value);
  sp_collect(SP_FULL);
  Ref young = cell(1);
  if (argc > 2) {
    for (int i = 0; i < 100; i++)
      store(&value->as.r, young);
    store((Ref SP_GC *)(numbers + 1), young);
    sp_collect(SP_MINOR);
    return 0;
  }
  long SP_GC *source = SP_NEW(long);
  *source = bits_of(young);
  copy(numbers + 2, source, sizeof *source);
  keep((union Small SP_GC *)numbers, (union Small){*source});
  store(&value->as.r, young); // No tag selects it, but one could.
  if (argc > 1)
    store((Ref SP_GC *)(numbers + 1), young);
  sp_collect(SP_MINOR);
  return CHECK(numbers[2] == *source && numbers[0] == *source);
}
