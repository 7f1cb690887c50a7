// Exhaustion goes to the handler, and leaves the heap whole.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_HEAP_LIMIT=16M %t 14 16 | FileCheck %s
// RUN: env SEEDPOINT_HEAP_LIMIT=1M SEEDPOINT_SEED=1 SEEDPOINT_POLICY=guided \
// RUN:   SEEDPOINT_PROTECT=1 %t 0 1 | FileCheck %s
// CHECK: ok
//
// The default limit follows `ulimit -v`. A higher one meets a failed mmap.
// RUN: sh -c 'ulimit -v 65536 && exec "$0" 24 56' %t | FileCheck %s
// RUN: sh -c 'ulimit -v 65536 && SEEDPOINT_HEAP_LIMIT=1G exec "$0" 24 64' %t \
// RUN:   | FileCheck %s
//
// RUN: env SEEDPOINT_HEAP_LIMIT=4M not --crash %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ABORT
// ABORT: [seedpoint] error: out of memory: no room for a 'struct Cell' of 24
// ABORT-SAME: heap limit of 4194304; SEEDPOINT_HEAP_LIMIT
#include "case.h"

#include <setjmp.h>

static jmp_buf recovery;
static Ref list;
static long length;

static void recover(size_t bytes) { longjmp(recovery, bytes ? 1 : 2); }

static void fill(void) {
  for (;;) {
    cell(0);
    Ref made = cell(length + 1);
    made->next = list;
    list = made;
    length++;
  }
}

// The arguments bound the MiB that the list should reach.
int main(int argc, char **argv) {
  if (argc == 3)
    sp_oom_handler_set(recover);
  for (volatile int round = 0; round < 2; round++) {
    if (!setjmp(recovery))
      fill();
    if (length * 24 < atol(argv[1]) << 20 || length * 24 > atol(argv[2]) << 20)
      return CHECK(0);
    for (; list && list->v == length; list = list->next)
      length--;
  }
  return CHECK(!list && !length);
}
