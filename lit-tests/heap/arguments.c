// Arguments may be interior pointers, and are no roots once the call has been
// unwound.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_HEAP_LIMIT=2M %t | FileCheck %s
// CHECK: ok
#include "case.h"

#include <setjmp.h>

static jmp_buf recovery;
static sp_ref target, weak;

static void recover(size_t bytes) { longjmp(recovery, bytes ? 1 : 2); }

NOINLINE static void exhaust(void) {
  sp_ref SP_GC *all = SP_NEW_ARRAY(sp_ref, 200000);
  target = cell(3);
  weak = sp_weak_new(target);
  for (long i = 0; i < 200000; i++)
    all[i] = sp_weak_new(target);
  sp_keep_alive(all);
  abort();
}

static int resolves(size_t length) {
  size_t (*volatile exported)(const void SP_GC *) = sp_length;
  long SP_GC *array = SP_NEW_ARRAY(long, length);
  array[0] = array[1] = 77;
  return exported(array + 2) == length && exported(array + length) == length &&
         sp_type_of(array + 2) == sp_type_of(array);
}

int main(void) {
  if (!resolves(10) || !resolves(10000))
    return CHECK(0);
  sp_oom_handler_set(recover);
  if (!setjmp(recovery))
    exhaust();
  target = 0;
  sp_collect(SP_FULL);
  return CHECK(!sp_weak_get(weak));
}
