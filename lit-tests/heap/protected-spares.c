// The pages that protection keeps from a dead nursery go back to the system
// when the program idles, or when large objects need the memory.
//
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// DEFINE: %{run} = env SEEDPOINT_PROTECT=1 SEEDPOINT_NURSERY=32M
// RUN: %{run} %t idle | FileCheck %s
// RUN: %{run} sh -c 'ulimit -v 120000 && exec "$0"' %t | FileCheck %s
// CHECK: ok

#include "case.h"

enum { MiB = 1 << 20 };

static long kept;

SP_NATIVE static void exhausted(size_t bytes) {
  exit(CHECK(bytes > MiB / 2 && kept > 64));
}

static sp_stats stats(void) {
  sp_stats now;
  sp_stats_get(&now);
  return now;
}

int main(int argc, char **argv) {
  (void)argv;
  Ref first = cell(7);
  while (stats().minor_collections < 2)
    busy(1000);
  sp_stats busiest = stats();
  if (first->v != 7 || !busiest.objects_moved ||
      busiest.bytes_committed < 16 * MiB)
    return CHECK(0);
  if (argc > 1) {
    sp_collect(SP_FULL);
    return CHECK(stats().bytes_committed < 8 * MiB);
  }
  sp_oom_handler_set(exhausted);
  sp_ref SP_GC *table = SP_NEW_ARRAY(sp_ref, 1000);
  for (;; kept++)
    table[kept] = SP_NEW_ARRAY(char, MiB - 100);
}
