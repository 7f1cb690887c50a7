// One file cannot tell whether another's allocator registers its memory. The
// program stops as it starts, unless some file registers any.
// RUN: seedpoint cc -O2 -I%inputs -c %s -o %t.o
// RUN: seedpoint cc -DALLOCATOR -I%inputs %s %t.o -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s
// RUN: seedpoint cc -DALLOCATOR -DREGISTERS -I%inputs %s %t.o -o %t
// RUN: %stress %t 2>&1 | FileCheck %inputs/moved.check
#include "case.h"

void *xcalloc(size_t size);

#ifdef ALLOCATOR
void *xcalloc(size_t size) {
  void *memory = calloc(1, size);
#ifdef REGISTERS
  sp_root_add(memory, size / 8);
#endif
  return memory;
}
#else
int main(void) {
  Ref *stack = xcalloc(8 * sizeof(Ref));
  stack[0] = cell(42);
  // CHECK: wrapper-elsewhere.c:[[@LINE-1]]: reference is kept in unregistered memory
  busy(10);
  return CHECK(stack[0]->v == 42);
}
#endif
