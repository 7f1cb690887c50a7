// A few pins in every block keep a compaction from freeing any. At its limit
// the heap then fills the holes, and does not compact again and again.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_HEAP_LIMIT=16M %t | FileCheck %s
// CHECK: ok
#include "case.h"

enum { Count = 50000, Steps = 10 * Count, MostFullCollections = 60 };

int main(void) {
  long SP_GC *SP_GC *cache = SP_NEW_ARRAY(long SP_GC *, Count);
  uint64_t random = 1;
  int intact = 1;
  sp_stats stats = {0};
  for (long i = 0; i < Steps && stats.full_collections < MostFullCollections;
       i++) {
    random = random * 6364136223846793005U + 1;
    long at = i < Count ? i : (long)(random >> 33) % Count;
    intact &= !cache[at] || *cache[at] == at;
    if (cache[at] && at % 20 == 0)
      sp_unpin(cache[at]);
    long SP_GC *made = SP_NEW_ARRAY(long, 3 + (random >> 20) % 37);
    *made = at;
    cache[at] = made;
    if (at % 20 == 0)
      sp_pin(made);
    sp_stats_get(&stats);
  }
  printf("%lu full collections\n", stats.full_collections);
  return CHECK(intact && stats.objects_moved &&
               stats.full_collections < MostFullCollections);
}
