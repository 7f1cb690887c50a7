// A schedule changes no hash, postpones no pressure and exhausts no heap.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t hash > %t.plain
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 %t hash | diff - %t.plain
//
// RUN: pressure() { env SEEDPOINT_STATS=1 "$@" %t phases 2>&1 \
// RUN:   | sed -n 's/.* pressure=\([0-9]*\).*/\1/p'; }
// RUN: test $(pressure SEEDPOINT_AT=$(seq -s, 1500000 200000 13000000)) \
// RUN:   -ge $(pressure)
//
// RUN: env SEEDPOINT_HEAP_LIMIT=1M SEEDPOINT_SEED=1 SEEDPOINT_RATE=0.3 \
// RUN:   %t pins | FileCheck %s
// RUN: env SEEDPOINT_HEAP_LIMIT=1M SEEDPOINT_SEED=2 SEEDPOINT_POLICY=guided \
// RUN:   SEEDPOINT_PROTECT=1 %t pins | FileCheck %s
// RUN: env SEEDPOINT_HEAP_LIMIT=1M SEEDPOINT_SEED=3 SEEDPOINT_RATE=0.3 \
// RUN:   SEEDPOINT_PROTECT=0 %t pins | FileCheck %s
// CHECK: ok
#include "case.h"

enum { Pins = 400 };

static Ref list;
static uint64_t finalized;

static void finalize(sp_ref object) {
  finalized = sp_hash(object);
  sp_hash(cell(0));
}

NOINLINE static void abandon(void) { sp_finalize(cell(1), finalize); }

static int hash(void) {
  abandon();
  busy(100);
  sp_run_finalizers();
  printf("%lx\n", sp_hash(cell(2)));
  sp_collect(SP_FULL);
  sp_run_finalizers();
  printf("%lx\n", finalized);
  return CHECK(finalized);
}

// The nursery grows in the first phase, and should shrink in the second.
static int phases(void) {
  for (long i = 0; i < 600000; i++) {
    Ref made = cell(i);
    made->next = list;
    list = i % 50000 ? made : 0;
  }
  list = 0;
  busy(12000000);
  return 0;
}

static int pins(void) {
  for (int round = 0; round < 3; round++) {
    for (long i = 0; i < Pins; i++) {
      Ref made = cell(i);
      made->next = list;
      list = made;
      sp_pin(made);
      busy(3);
    }
    for (Ref each = list; each; each = each->next)
      sp_unpin(each);
    sp_collect(SP_FULL);
    if (list->v != Pins - 1)
      return CHECK(0);
    list = 0;
  }
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(stats.objects_moved >= Pins);
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "hash"))
    return hash();
  return argc == 2 && !strcmp(argv[1], "pins") ? pins() : phases();
}
