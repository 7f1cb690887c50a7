// A cache's slot is a root only while its flag is set, and is read only then. The optimiser may load it before
// the test, but the stale word that it finds must not become a root.
// RUN: %run_case %t ok cc %s
#include "case.h"

static struct Cache {
  int full;
  Ref entry;
} *cache;

SP_NATIVE static void scan(sp_tracer *tracer, void *context) {
  if (cache->full)
    sp_trace_ref(tracer, &cache->entry);
}

NOINLINE long total(struct Cache of[static 1], Ref fallback, long n) {
  long sum = 0;
  for (; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
    if (n % 5 == 0 && of->full)
      sum += of->entry->v;
  return sum + fallback->v;
}

// LLVM knows the size of what calloc returns without being told.
NOINLINE long total_of_own(long n) {
  struct Cache *own = cache = calloc(1, sizeof *own);
  Ref entry = cell(1);
  own->entry = entry;
  sp_collect(SP_FULL);
  long sum = 0;
  for (; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
    if (n % 5 == 0 && own->full)
      sum += own->entry->v;
  return sum;
}

int main(int argc, char **argv) {
  cache = calloc(1, sizeof *cache);
  sp_scanner_add(scan, 0);
  Ref entry = cell(1);
  cache->entry = entry, cache->full = 1;
  long with = total(cache, cell(0), 9 + argc);
  cache->full = 0;
  sp_collect(SP_FULL);
  return CHECK(with == 2 && total(cache, cell(3), 26 + argc) == 3 &&
               !total_of_own(26 + argc));
}
