// References go through '...' to functions that collect between one va_arg and
// the next. Nothing else keeps their objects alive.
// RUN: env LEVELS="-O0 -O2" %run_case %t ok cc %s
#include "case.h"
#include <stdarg.h>

NOINLINE static long sum_list(int count, va_list items) {
  long sum = 0;
  while (count--) {
    sp_collect(count % 2 ? SP_FULL : SP_MINOR);
    sum += va_arg(items, Ref)->v;
  }
  return sum;
}

NOINLINE static long sum_twice(int count, ...) {
  va_list items, again;
  va_start(items, count);
  va_copy(again, items);
  long sum = sum_list(count, items) + sum_list(count, again);
  va_end(again);
  va_end(items);
  return sum;
}
static long (*volatile by_pointer)(int, ...) = sum_twice;

NOINLINE static long in_tail_position(Ref item) { return sum_twice(1, item); }

// These go in one register, in two of different kinds, and in memory.
struct One {
  Ref item;
};
struct Mixed {
  double weight;
  Ref item;
};
struct Big {
  Ref items[3];
  long extra;
};

NOINLINE static long sum_shapes(const char *shapes, ...) {
  va_list items;
  va_start(items, shapes);
  long sum = 0;
  for (; *shapes; shapes++) {
    sp_collect(SP_FULL);
    if (*shapes == 'o') {
      sum += va_arg(items, struct One).item->v;
    } else if (*shapes == 'm') {
      struct Mixed mixed = va_arg(items, struct Mixed);
      sp_collect(SP_FULL);
      sum += (long)mixed.weight * mixed.item->v;
    } else if (*shapes == 'b') {
      struct Big big = va_arg(items, struct Big);
      sum += big.items[0]->v + big.items[2]->v + big.extra;
    } else if (*shapes == 'v') {
      sum += ((Ref)sp_value_to_ref(va_arg(items, sp_value), 1))->v;
    } else {
      sum += va_arg(items, long SP_GC *)[-1];
    }
  }
  va_end(items);
  return sum;
}

SP_NATIVE NOINLINE static long from_native(void) {
  return sum_twice(1, cell(21));
}

// Once the call has ended, its arguments are free to move and to die.
static int lets_go(void) {
  Ref item = cell(1);
  uintptr_t before = (uintptr_t)item;
  sum_twice(1, item);
  sp_collect(SP_FULL);
  return (uintptr_t)item != before;
}

int main(void) {
  sp_tagging(7, 1);
  long many = by_pointer(10, cell(1), cell(2), cell(3), cell(4), cell(5),
                         cell(6), cell(7), cell(8), cell(9), cell(10));
  long shapes =
      sum_shapes("ombve", (struct One){cell(1)}, (struct Mixed){2, cell(10)},
                 (struct Big){{cell(100), 0, cell(200)}, 1000},
                 sp_value_from_ref(cell(4000), 1), &cell(50000)->v + 1);
  return CHECK(many == 110 && shapes == 55321 && from_native() == 42 &&
               in_tail_position(cell(4)) == 8 && lets_go());
}
