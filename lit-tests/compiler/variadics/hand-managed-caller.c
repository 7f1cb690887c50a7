// A file without the plugin has no records, and passes references through '...'
// in registers and on the stack.
// RUN: gcc -O2 -DCALLER -I %root/runtime/include -c %s -o %t.o
// RUN: env LEVELS="-O0 -O2" %run_case %t ok cc %s %t.o
#include <seedpoint/gc.h>

long sum(int count, ...), call_sum(void);
sp_ref new_cell(long value);

#ifdef CALLER
long call_sum(void) {
  sp_ref items[9];
  sp_inhibit_begin();
  for (int i = 0; i < 9; i++)
    items[i] = new_cell(i + 1);
  sp_inhibit_end();
  return 1 + sum(9, items[0], items[1], items[2], items[3], items[4], items[5],
                 items[6], items[7], items[8]);
}
#else
#include "case.h"
#include <stdarg.h>

sp_ref new_cell(long value) { return cell(value); }

long sum(int count, ...) {
  va_list items;
  va_start(items, count);
  long total = 0;
  while (count--) {
    Ref moving = cell(0);
    sp_collect(SP_FULL);
    total += va_arg(items, Ref)->v + moving->v;
  }
  va_end(items);
  return total;
}

int main(void) { return CHECK(call_sum() == 46); }
#endif
