// A language sets its own heap limit from code, and asks for a snapshot of the
// moment when the heap runs out.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint cc -g -O2 -I%inputs %s -o case
// RUN: ./case 2>&1 | FileCheck %s -DMIB=7 -DFILE=code.heapsnapshot
// RUN: seedpoint heap code.heapsnapshot | FileCheck %s --check-prefix=HEAP

// The environment wins.
// RUN: rm code.heapsnapshot
// RUN: SEEDPOINT_HEAP_LIMIT=4M SEEDPOINT_OOM_DUMP='é e.heapsnapshot' ./case 2>&1 \
// RUN:   | FileCheck %s -DMIB=3 -DFILE='é e.heapsnapshot'
// RUN: seedpoint heap 'é e.heapsnapshot' | FileCheck %s --check-prefix=HEAP
// RUN: test ! -e code.heapsnapshot

// CHECK:      out of memory: wrote a snapshot to '[[FILE]]'
// CHECK-NOT:  snapshot
// CHECK:      [[MIB]] MiB
// CHECK-NEXT: [[MIB]] MiB
// CHECK-NEXT: ok
// HEAP: struct Cell
// HEAP: global 'list'

// RUN: SEEDPOINT_OOM_DUMP=no/folder ./case 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: cannot write a snapshot to 'no/folder': No such file or directory
// FAILS: ok
#include "case.h"

#include <errno.h>
#include <setjmp.h>

static jmp_buf recovery;
Ref list;
static volatile long cells;

static void exhausted(size_t bytes) { longjmp(recovery, 1); }

static void exhaust(void) {
  list = NULL;
  if (!setjmp(recovery))
    for (cells = 0; cells < 10000000; cells++) {
      Ref c = cell(cells);
      c->next = list, list = c;
    }
  printf("%ld MiB\n", cells * 24 >> 20);
}

static uint64_t collections(long work) {
  sp_stats before, after;
  sp_stats_get(&before);
  busy(work);
  sp_stats_get(&after);
  return after.minor_collections - before.minor_collections;
}

int main(void) {
  // A size takes effect at once, however long the program has run.
  int right = collections(20000) == 0 && sp_configure("NURSERY", "64k") == 0 &&
              collections(20000) >= 7 && sp_configure("NURSERY", "1M") == 0;
  right &= sp_configure("HEAP_LIMIT", " 8m ") == 0 &&
           sp_configure("HEADROOM", "20%") == 0 &&
           sp_configure("OOM_DUMP", "code.heapsnapshot") == 0;
  // None of these changes anything.
  const char *wrong[] = {"lots", "0", "", "-1", "99999999999999999999G", NULL};
  for (int i = 0; i < 6; i++)
    right &= sp_configure("HEAP_LIMIT", wrong[i]) == EINVAL;
  right &= sp_configure("SEED", "1") == ENOTSUP &&
           sp_configure("LIMIT", "1M") == ENOTSUP &&
           sp_configure(NULL, "1M") == ENOTSUP;
  sp_oom_handler_set(exhausted);
  exhaust();
  exhaust();
  return CHECK(right);
}
