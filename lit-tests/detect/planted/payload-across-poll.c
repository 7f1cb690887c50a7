// A raw payload pointer is handed to a loop. Nothing allocates: only a poll can
// expose it.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// CHECK: ERROR: stale pointer: read at offset {{[0-9]}} of a moved 'char[]'
// CHECK-NEXT: used at #0 checksum {{[^ ]*}}:[[@LINE+7]]
// CHECK-NEXT: moved at #0 checksum {{.*}}(full collection, safepoint

#include "case.h"

NOINLINE long checksum(const char *text) {
  long sum = 0;
  while (*text) // USED
    sum = (sum * 31 + *text++) % 1000003;
  return sum;
}

int main(void) {
  char SP_GC *text = SP_NEW_ARRAY(char, 8);
  memcpy(sp_raw(text), "abc", 4);
#ifdef FIXED
  long sum = checksum(sp_pin(text));
  sp_unpin(text);
#else
  long sum = checksum(sp_raw(text));
#endif
  busy(300000);
  return CHECK(sum == 96354 && text[0] == 'a');
}
