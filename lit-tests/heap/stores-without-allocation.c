// A program that only stores still gets the collections that make its objects
// old and end marking. After those, its stores leave the barrier's slow path.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// CHECK: ok
#include "case.h"

enum { Length = 1 << 21, Stores = 1 << 23 };

static sp_stats stats(void) {
  sp_stats now;
  sp_stats_get(&now);
  return now;
}

NOINLINE static void swap_pairs(Ref SP_GC *table) {
  for (long i = 0; i < Stores; i += 2) {
    Ref first = table[i % Length];
    table[i % Length] = table[(i + 7) % Length];
    table[(i + 7) % Length] = first;
  }
}

int main(void) {
  Ref SP_GC *table = SP_NEW_ARRAY(Ref, Length);
  for (long i = 0; i < Length; i++)
    table[i] = cell(i);
  sp_collect(SP_FULL);
  // This starts marking at the next allocation.
  sp_external_add(1L << 30);
  table[0] = cell(0);

  sp_stats before = stats();
  swap_pairs(table);
  sp_stats marked = stats();
  swap_pairs(table);
  long sum = 0;
  for (long i = 0; i < Length; i++)
    sum += table[i]->v;
  return CHECK(sum == Length * (Length - 1L) / 2 &&
               marked.full_collections == before.full_collections + 1 &&
               marked.objects_moved > before.objects_moved &&
               stats().pause_total_ns == marked.pause_total_ns);
}
