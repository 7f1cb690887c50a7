// A file that is built without the plugin may switch, and may start a fiber.
//
// RUN: gcc -O2 -DMANUAL -I %inputs $(seedpoint config --cflags) -c %s -o %t.o
// RUN: env CROSS= %try %t.o
#include "Inputs/fiber.h"

void yield_by_hand(Fiber *self, long value);
long count_from(Fiber *self, long first);
Fiber *start_by_hand(void);

#ifdef MANUAL
void yield_by_hand(Fiber *self, long value) { yield(self, value); }

static void body(Fiber *self) {
  static const sp_type word = {SP_ABI_VERSION, 8, "word", {8}};
  sp_handle held = sp_handle_new(sp_alloc(&word, 0));
  *(long *)sp_handle_get(held) = 10;
  yield(self, 0);
  collect_both();
  self->value = count_from(self, *(long *)sp_handle_get(held));
}

Fiber *start_by_hand(void) { return fiber_new(body, 0); }
#else
long count_from(Fiber *self, long first) {
  Ref count = cell(first);
  while (count->v < first + 3)
    yield_by_hand(self, ++count->v);
  return count->v;
}

int main(void) {
  Ref sum = cell(0);
  for (Fiber *fiber = start_by_hand(); !fiber->finished; collect_both()) {
    long value = resume(fiber);
    sum->v += value;
  }
  return CHECK(sum->v == 11 + 12 + 13 + 13);
}
#endif
