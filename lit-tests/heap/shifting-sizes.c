// Holes and trimmed blocks that objects of one size leave do not swell the
// process when the program turns to another size.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t cache 0 | FileCheck %s
// RUN: env SEEDPOINT_HEAP_LIMIT=150M %t cache 150 | FileCheck %s
// RUN: env SEEDPOINT_HEAP_LIMIT=64M %t refill 64 | FileCheck %s
// CHECK: ok
#include "case.h"
#include "status.h"

#include <setjmp.h>

enum { MiB = 1 << 20 };

typedef struct Item SP_GC *Entry;
struct Item {
  Entry next;
  long size;
  char data[];
};

static Entry oldest, newest;
static uint64_t state = 1;

static long random_below(long bound) {
  state = state * 6364136223846793005U + 1;
  return (long)(state >> 33) % bound;
}

static void append(Entry entry) {
  entry->next = 0;
  if (oldest)
    newest->next = entry;
  else
    oldest = entry;
  newest = entry;
}

static void add(long size) {
  Entry made = SP_NEW_FLEX(struct Item, size);
  made->size = size;
  for (long at = 0; at < size; at += 1024)
    made->data[at] = (char)size;
  append(made);
}

static int peak_is_within(long kib) {
  sp_stats stats;
  sp_stats_get(&stats);
  printf("peak %ld KiB of %ld\n", status_kib("VmHWM:"), kib);
  return stats.objects_moved && status_kib("VmHWM:") <= kib;
}

static long bound_kib(long limit) { return limit * 1024 * 107 / 100 + 4096; }

// A third of the entries that are due to leave get another turn.
static int cache(long limit) {
  long live = limit ? limit * 3 / 4 : 32;
  static const long sizes[] = {17000, 200, 34000};
  long used = 0;
  int intact = 1;
  for (int phase = 0; phase < 3; phase++)
    for (long made = 0; made < 2 * live * MiB;) {
      long size = sizes[phase] + random_below(64);
      add(size);
      made += size;
      for (used += size + 32; used > live * MiB;) {
        Entry due = oldest;
        oldest = due->next;
        intact &= due->data[0] == (char)due->size;
        if (random_below(3))
          used -= due->size + 32;
        else
          append(due);
      }
    }
  return intact &&
         peak_is_within(limit ? bound_kib(limit) : (live * 8 / 5 + 24) * 1024);
}

static jmp_buf full;

SP_NATIVE static void exhausted(size_t bytes) { longjmp(full, bytes != 0); }

static void fill(long size) {
  if (!setjmp(full))
    for (;;)
      add(size);
}

// Two of the first objects leave a quarter of a block to be trimmed, and the
// second would fit there.
static int refill(long limit) {
  sp_oom_handler_set(exhausted);
  fill(11000);
  for (Entry at = oldest; at; newest = at, at = at->next)
    for (int i = 0; i < 7 && at->next; i++)
      at->next = at->next->next;
  fill(8);
  sp_stats stats;
  sp_stats_get(&stats);
  return stats.bytes_live <= (uint64_t)limit * MiB &&
         stats.bytes_live > (uint64_t)limit * MiB / 8 * 7 &&
         peak_is_within(bound_kib(limit));
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  long limit = atol(argv[2]);
  return CHECK(strcmp(argv[1], "cache") ? refill(limit) : cache(limit));
}
