// Another file's allocator gives out plain bytes, and a young one is given a
// reference. The program stops. Text, and objects with a true type, pass.
// RUN: seedpoint cc -O2 -DALLOCATOR -I%inputs -c %s -o %t.o
// RUN: seedpoint cc -O2 -I%inputs %s %t.o -o %t
// RUN: %t | FileCheck %s --check-prefix=FINE
// RUN: not --crash %t store 2>&1 | FileCheck %s --check-prefix=STORE
// RUN: not --crash %t field 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: not --crash %t values 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: seedpoint c++ -xc++ -O0 -I%inputs %s -xnone %t.o -o %t
// RUN: %t | FileCheck %s --check-prefix=FINE
// RUN: not --crash %t store 2>&1 | FileCheck %s --check-prefix=STORE
// RUN: not --crash %t field 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: not --crash %t later 2>&1 | FileCheck %s --check-prefix=STORE
// FINE: ok
// STORE: a reference to a 'struct Cell' was stored at offset 8 of a 'char[]', which has no slot
// CAST: a 'char[]' was allocated for a type that holds references, but it has no slot
#include "union-value.h"

typedef Ref SP_GC *Items;
sp_ref allocate(size_t size) __asm__("allocate");
sp_ref allocate_references(size_t size) __asm__("allocate_references");

#ifdef ALLOCATOR
sp_ref allocate(size_t size) { return SP_NEW_ARRAY(char, size); }
sp_ref allocate_references(size_t size) { return SP_NEW_ARRAY(Ref, size / 8); }
#else
static Items volatile kept;

int main(int argc, char **argv) {
  Ref young = cell(42);
  Items items = (Items)allocate_references(4 * sizeof(Ref));
  for (int i = 0; i < 4; i++)
    items[i] = young;
  Ref text = (Ref)allocate(16); // A universal type for objects is no fault.
  text->v = 7;
  Value SP_GC *volatile value = (Value SP_GC *)allocate(sizeof(Value));
  value->as.i = 7;
  char mode = argc > 1 ? argv[1][0] : 0;
  if (mode == 's')
    ((Items)allocate(16))[1] = young;
  if (mode == 'f')
    kept = (Items)allocate(2 * sizeof(Ref));
  if (mode == 'v')
    value = (Value SP_GC *)allocate(argc * sizeof(Value));
  if (mode == 'l')
    kept = (Items)allocate(16), kept[1] = young;
  sp_collect(SP_MINOR);
  return CHECK(items[3]->v == 42 && text->v == 7);
}
#endif
