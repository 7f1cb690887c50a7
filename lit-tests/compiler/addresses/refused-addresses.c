// Each use of an address after a safepoint is refused, the same at each level.
// RUN: not seedpoint cc -O0 -I%inputs -c %s -o %t 2>&1 | FileCheck %s
// RUN: not seedpoint cc -O2 -g -I%inputs -c %s -o %t 2>&1 | FileCheck %s
#include "case.h"

long raw_across_call(Ref c) {
  struct Cell *raw = sp_raw(c);
  Ref other = cell(2);
  return raw->v + other->v;
  // CHECK: addresses.c:[[@LINE-1]]:15: error: raw pointer into a managed object
  // CHECK-NEXT: addresses.c:[[@LINE-4]]:22: note: taken here
  // CHECK-NEXT: :[[@LINE-4]]:15: note: {{.*}} during this call to 'cell'
  // CHECK-NEXT: note: keep the managed pointer {{.*}} sp_pin
}

long integer_across_call(Ref c) {
  uintptr_t address = (uintptr_t)c | 1;
  sp_collect(SP_FULL);
  return ((Ref)(address & ~(uintptr_t)1))->v;
  // CHECK: addresses.c:[[@LINE-1]]:{{.*}} error: integer address of a managed
}

long raw_across_loop(char SP_GC *text) {
  long n = 0;
  const char *raw = (const char *)text;
  while (raw[n])
    n++;
  // CHECK: addresses.c:[[@LINE-2]]:{{.*}} error: raw pointer
  // CHECK: note: the object can move at the poll in this loop
  return n;
}

void raw_handed_on(char SP_GC *text) {
  const char *raw = sp_raw(text);
  sp_safepoint();
  printf("%p %s", raw, raw);
  // CHECK: addresses.c:[[@LINE-1]]:3: error: raw pointer
}

Ref copied_into_integer(Ref c) {
  uintptr_t bits;
  memcpy(&bits, &c, sizeof bits);
  sp_collect(SP_MINOR);
  memcpy(&c, &bits, sizeof bits);
  // CHECK: addresses.c:[[@LINE-1]]:3: error: integer address
  return c;
}

long untyped_stack(long n) {
  Ref *items = __builtin_alloca(n * sizeof(Ref));
  items[0] = cell(1);
  // CHECK: addresses.c:[[@LINE-1]]:{{.*}} error: a reference is kept in untyped
  return busy(n);
}

// CHECK-NOT: error:
