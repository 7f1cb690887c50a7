// A raw payload pointer reaches a loop through a global. Nothing allocates: only
// a poll can expose it.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not --crash %hunt %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// CHECK: ERROR: stale pointer: read at offset {{[0-9]}} of a moved 'char[]'
// CHECK-NEXT: used at #0 checksum {{[^ ]*}}:[[@LINE+10]]
// CHECK-NEXT: moved at #0 checksum {{.*}}(full collection, safepoint

#include "case.h"

const char *payload;

NOINLINE long checksum(void) {
  const char *text = payload;
  long sum = 0;
  while (*text) // USED
    sum = (sum * 31 + *text++) % 1000003;
  return sum;
}

int main(void) {
  char SP_GC *text = SP_NEW_ARRAY(char, 8);
  memcpy(sp_raw(text), "abc", 4);
#ifdef FIXED
  payload = sp_pin(text);
  long sum = checksum();
  sp_unpin(text);
#else
  payload = sp_raw(text);
  long sum = checksum();
#endif
  busy(300000);
  return CHECK(sum == 96354 && text[0] == 'a');
}
