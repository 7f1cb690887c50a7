// qsort moves references while its comparator collects.
// RUN: env LEVELS="-O0 -O2" %run_case %t ok cc %s
#define _GNU_SOURCE
#include "case.h"

enum { Many = 300 };
struct Row {
  long place;
  Ref key;
};

static int by_value(const void *left, const void *right) {
  busy(2);
  return (int)((*(const Ref *)left)->v - (*(const Ref *)right)->v);
}

static int by_key(const void *left, const void *right, void *sign) {
  return *(int *)sign * by_value(&((const struct Row *)left)->key,
                                 &((const struct Row *)right)->key);
}

NOINLINE static int sorts(Ref *items, int count) {
  for (int i = 0; i < count; i++)
    items[i] = cell(i * 7 % count);
  qsort(items, count, sizeof(Ref), by_value);
  int right = 1;
  for (int i = 0; i < count; i++)
    right &= items[i]->v == i;
  return right;
}

// No comparison collects, so a young key is moved to a slot with no record.
static int by_place(const void *left, const void *right) {
  return (int)(((const struct Row *)left)->place -
               ((const struct Row *)right)->place);
}

NOINLINE static int sorts_old_array(void) {
  struct Row SP_GC *rows = SP_NEW_ARRAY(struct Row, 2);
  sp_collect(SP_FULL);
  struct Row *pinned = sp_pin(rows);
  rows[0].place = 1;
  rows[0].key = cell(5);
  qsort(pinned, 2, sizeof *pinned, by_place);
  sp_unpin(rows);
  sp_collect(SP_MINOR);
  return rows[1].key->v == 5;
}

int main(void) {
  Ref items[Many];
  int right = sorts(items, 0) && sorts(items, 1) && sorts(items, 20) &&
              sorts(items, Many) && sorts_old_array();

  struct Row rows[10];
  int sign = -1;
  for (int i = 0; i < 10; i++)
    rows[i] = (struct Row){i, cell(i)};
  qsort_r(rows, 10, sizeof *rows, by_key, &sign);
  for (int i = 0; i < 10; i++)
    right &= rows[i].place == 9 - i && rows[i].key->v == 9 - i;
  return CHECK(right);
}
