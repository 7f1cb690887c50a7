// Hot contexts take shorter ways through the runtime. Those must allocate,
// count and decide as the long way does, and still notice a new caller.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// DEFINE: %{guided} = env SEEDPOINT_SEED=3 SEEDPOINT_POLICY=guided SEEDPOINT_TRACE=1
//
// Explaining sends every allocation the long way.
// RUN: %{guided} SEEDPOINT_PROTECT=1 %t 2> %t.short | FileCheck %s --check-prefix=OK
// RUN: %{guided} SEEDPOINT_PROTECT=1 SEEDPOINT_EXPLAIN=1 %t 2> %t.long
// RUN: %{guided} SEEDPOINT_PROTECT=0 %t 2> %t.bare | FileCheck %s --check-prefix=OK
// RUN: diff %t.short %t.long
// RUN: diff %t.short %t.bare
// RUN: FileCheck %s < %t.short
// OK: ok
//
// CHECK:      new caller
// CHECK-NEXT: gc: {{.*}} moved={{[1-9]}}
// CHECK:      inhibited
// CHECK-NEXT: done
// CHECK:      exit: {{.*}} pressure={{[1-9]}}
//
// The history knows objects that were allocated the short way, and their pages
// are closed even though they have been handed on.
// RUN: not --crash %{guided} SEEDPOINT_PROTECT=1 %t stale 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: stale pointer: read at offset 16 of a freed 'struct Bytes'
// STALE: allocated at #0 bytes hot-contexts.c:

#include "case.h"

struct Bytes {
  long length;
  unsigned char bytes[];
};
typedef struct Bytes SP_GC *Buffer;

static long wrong;

NOINLINE static Buffer bytes(long length) {
  Buffer b = SP_NEW_FLEX(struct Bytes, length);
  wrong += b->length != 0 || sp_length(b) != (size_t)length;
  b->length = length;
  for (long i = 0; i < length; i++) {
    wrong += b->bytes[i];
    b->bytes[i] = 0xff;
  }
  return b;
}

// Lengths pass the limit of inline allocation, and objects dirty their memory.
NOINLINE static void churn(long rounds) {
  for (long i = 0; i < rounds; i++) {
    Ref c = cell(i);
    wrong += c->next != 0;
    c->next = c;
    wrong += bytes(i % 97 ? i % 70 : 2000 + i % 60)->length < 0 || c->v != i;
  }
}

NOINLINE static void phase(volatile int number) {
  if (number == 1) {
    sp_inhibit_begin();
    fputs("inhibited\n", stderr);
  }
  churn(300000);
  if (number == 1) {
    fputs("done\n", stderr);
    sp_inhibit_end();
    return;
  }
  sp_inhibit_begin();
  Ref kept = cell(1);
  sp_inhibit_end();
  fputs("new caller\n", stderr);
  wrong += cell(2)->v != 2 || kept->v != 1;
}

SP_NATIVE NOINLINE static long read_stale(void) {
  Buffer last = 0;
  for (long i = 0; i < 200000; i++)
    last = bytes(24);
  sp_collect(SP_MINOR);
  return ((volatile unsigned char SP_GC *)last->bytes)[8];
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    return (int)read_stale();
  for (volatile int number = 0; number < 2; number++)
    phase(number);
  exit(CHECK(!wrong));
}
