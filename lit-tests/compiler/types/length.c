// sp_length gives the array's length for any pointer into it, whatever the
// elements look like, and stops for memory that is no object.
// RUN: %run_case %t ok cc %s
// RUN: seedpoint cc -O2 -DSTATIC -I%inputs %s -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s
// CHECK: sp_length of an address outside the heap
#include "case.h"

NOINLINE size_t length_of(long SP_GC *array) { return sp_length(array); }

int main(void) {
  long SP_GC *array = SP_NEW_ARRAY(long, 10);
  Ref fixed = cell(1);
  // Each pair has the tags of a length word and an array's header.
  for (long i = 0; i < 10; i++)
    array[i] = i % 2 ? 4097 : 8 * i + 2;
  size_t total = 0;
  for (long i = 0; i <= 10; i++)
    total += length_of(array + i) + length_of((long SP_GC *)fixed);
  // These are the addresses of descriptors that sp_length has met.
  array[0] = (long)sp_type_of(array), array[1] = (long)sp_type_of(fixed);
  total += length_of(array + 1) + length_of(array + 2);
#ifdef STATIC
  static long constants[4];
  total += length_of((long SP_GC *)(constants + 2));
#endif
  return CHECK(total == 130);
}
