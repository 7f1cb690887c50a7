// Testing tags, printing and comparing addresses, arithmetic on immediates, and
// raw pointers in an inhibit region are all legal.
// RUN: %run_case %t ok cc %s
#include "case.h"

static Ref small(long n) { return (Ref)(n << 1 | 1); }

NOINLINE static Ref add_across(Ref a, Ref b) {
  long left = (long)a, right = (long)b >> 1;
  sp_collect(SP_MINOR);
  return (Ref)(left + (right << 1));
}

NOINLINE static long index_across(const long SP_GC *items, Ref index) {
  long i = (long)index >> 1;
  sp_collect(SP_MINOR);
  return items[i];
}

NOINLINE static int moves(Ref c) {
  char text[64];
  void *before = sp_raw(c);
  int tag = (long)c & 7;
  sp_collect(SP_FULL);
  snprintf(text, sizeof text, "%s %p", "was", before);
  return tag == 0 && before != sp_raw(c);
}

NOINLINE static long inhibited(Ref c) {
  sp_inhibit_begin();
  struct Cell *raw = sp_raw(c);
  long sum = busy(4) + raw->v;
  sp_inhibit_end();
  return sum;
}

static long twice(long x) { return 2 * x; }

NOINLINE static long across_leaf(Ref c) {
  struct Cell *raw = sp_raw(c);
  long doubled = twice(raw->v);
  return doubled + raw->v;
}

int main(void) {
  long SP_GC *items = SP_NEW_ARRAY(long, 4);
  items[3] = 9;
  return CHECK(add_across(small(20), small(22)) == small(42) &&
               index_across(items, small(3)) == 9 && moves(cell(1)) &&
               inhibited(cell(1)) == 7 && across_leaf(cell(2)) == 6);
}
