// Three threads allocate, and add their names to one list under a mutex. A seed
// gives the same order in every run, and seeds differ.
// RUN: %cc %s -o %t && env SEEDS='1 2 3 4' replays %t
//
// A sweep interleaves six seeds in eight. The output differs from the control's
// by the order alone, which is no failure.
// RUN: seedpoint sweep --count 8 --json %t.json -- %t | FileCheck %s
// CHECK: the order of threads decides the output
// RUN: grep -o '"threads": *"[a-z]*"' %t.json | cut -d'"' -f4 | xargs | FileCheck %s --check-prefix=MIXED
// MIXED: interleaved interleaved interleaved interleaved free interleaved interleaved free
//
// Output that a collection changes is still found, against the same order.
// RUN: exits 1 seedpoint sweep --count 2 -- %t moves | grep 'FAIL: output differs'
//
// The order does not depend on the collections, and a list can replace the seed.
// RUN: %in_turns SEEDPOINT_SEED=2 %t > %t.seeded
// RUN: %in_turns SEEDPOINT_SEED=2 SEEDPOINT_RATE=0 %t | cmp - %t.seeded
// RUN: %in_turns SEEDPOINT_SEED=2 SEEDPOINT_SWITCHES=none %t | FileCheck %s --check-prefix=FIXED
// RUN: %in_turns %t | FileCheck %s --check-prefix=FIXED
// FIXED: {{^a+b+c+}}
// RUN: %in_turns SEEDPOINT_SWITCHES=t1:1:t3 %t | FileCheck %s --check-prefix=LISTED
// LISTED: {{^c+a+b+}}
//
// A seed's whole list repeats its order: this command fails on no other.
// RUN: seedpoint shrink --seed 2 --max-trials 1 --no-compare -- \
// RUN:   sh -c '! %t | cmp -s - %t.seeded' | FileCheck %s --check-prefix=WHOLE
// WHOLE: from [[COUNT:[1-9][0-9]+]] switches of threads to [[COUNT]],
//
// RUN: %in_turns SEEDPOINT_SWITCHES=t1:1:t3,t1:1:t2 %t 2>&1 | grep 'SEEDPOINT_SWITCHES=.* is invalid'
// RUN: %in_turns SEEDPOINT_SWITCHES=t1:1 %t 2>&1 | grep 'SEEDPOINT_SWITCHES=.* is invalid'
// RUN: env SEEDPOINT_SWITCHES=none %t 2>&1 | grep 'does nothing without SEEDPOINT_INTERLEAVE'
#include "Inputs/trace.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Ref names;

static void *work(void *name) {
  for (int i = 0; i < 60; i++) {
    busy(40);
    Ref entry = cell((long)name);
    pthread_mutex_lock(&lock);
    entry->next = names, names = entry;
    pthread_mutex_unlock(&lock);
  }
  return 0;
}

static void print(Ref entry) {
  if (entry)
    print(entry->next), putchar(entry->v);
}

int main(int count, char **arguments) {
  together(work);
  print(names);
  if (count > 1) {
    sp_stats stats;
    sp_stats_get(&stats);
    printf(" %s", stats.objects_moved ? "moved" : "still");
  }
  return finish();
}
