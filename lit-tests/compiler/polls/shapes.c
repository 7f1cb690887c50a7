// Each way of repeating work stops for collections while it runs, at every
// level: more work must meet more of them, and an object must move meanwhile.
// RUN: for level in -O0 -O1 -O2 -O3 -Os -Oz; do \
// RUN:   seedpoint cc $level -I%inputs %s -o %t && \
// RUN:   env SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 %t 2>&1 | FileCheck %inputs/moved.check || exit; done
#include "case.h"
#include <setjmp.h>

static volatile long sink;
static int numbers[1 << 16];

#define SHAPE NOINLINE static void

SHAPE while_loop(long n) {
  for (sink = n; sink;)
    sink--;
}

SHAPE counted(long n) {
  for (long i = 0; i < n; i++)
    sink = i;
}

SHAPE vectorised(long n) {
  for (long i = 0; i < n; i++)
    numbers[i] += (int)i;
  sink = numbers[n / 2];
}

SHAPE nest_of_short_loops(long n) {
  for (long i = 0; i < (n >> 8 & 255); i++)
    for (int j = 0; j < 200; j++)
      for (int k = 0; k < 200; k++)
        sink = k;
}

SHAPE call_on_a_rare_path(long n) {
  for (sink = n; sink; sink--)
    if (sink < 0)
      sp_collect(SP_MINOR);
}

SHAPE library_calls(long n) {
  static const char *volatile text = "text";
  for (long i = 0; i < n; i++)
    sink = (long)strlen(text);
}

SHAPE two_entries(long n) {
  sink = n;
  if (sink & 1)
    goto second;
first:
  sink--;
second:
  if (sink > 0)
    goto first;
}

SHAPE computed_goto(long n) {
  static const void *const next[] = {&&even, &&odd, &&done};
  sink = n;
even:
  goto *next[--sink ? 1 : 2];
odd:
  goto *next[--sink ? 0 : 2];
done:;
}

SHAPE long_jumps(long n) {
  static jmp_buf again;
  sink = n;
  setjmp(again);
  if (--sink)
    longjmp(again, 1);
}

SHAPE halves(long n) {
  if (n < 2)
    return;
  halves(n / 2);
  halves(n - n / 2);
  sink = n;
}

SHAPE pong(long n);
SHAPE ping(long n) {
  if (n) __attribute__
    ((musttail)) return pong(n - 1);
}
SHAPE pong(long n) {
  sink = n;
  __attribute__((musttail)) return ping(n);
}

SHAPE through_pointer(long n) {
  static void (*volatile self)(long) = through_pointer;
  if (n) __attribute__
    ((musttail)) return self(n - 1);
}

static uint64_t objects_moved(void) {
  sp_stats stats;
  sp_stats_get(&stats);
  return stats.objects_moved;
}

static uint64_t collections(void) {
  sp_stats stats;
  sp_stats_get(&stats);
  return stats.minor_collections + stats.full_collections;
}

// Native, so that it has no poll of its own.
SP_NATIVE static int stops(const char *name, void (*shape)(long), long n) {
  sp_handle young = sp_handle_new(cell(1));
  uint64_t moved = objects_moved(), start = collections();
  shape(n);
  uint64_t middle = collections();
  shape(2 * n);
  int right = middle > start && collections() - middle > middle - start &&
              objects_moved() > moved;
  sp_handle_free(young);
  if (!right)
    printf("%s does not stop\n", name);
  return right;
}

#define STOPS(shape, n) stops(#shape, shape, n)

int main(void) {
  return CHECK(STOPS(while_loop, 100) & STOPS(counted, 1 << 14) &
               STOPS(vectorised, 1 << 15) & STOPS(nest_of_short_loops, 256) &
               STOPS(call_on_a_rare_path, 100) & STOPS(library_calls, 1 << 13) &
               STOPS(two_entries, 100) & STOPS(computed_goto, 100) &
               STOPS(long_jumps, 100) & STOPS(halves, 100) & STOPS(ping, 100) &
               STOPS(through_pointer, 100));
}
