// The references in a 16-byte atomic's operands and result follow their objects.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -mcx16 %s
// REQUIRES: x86_64
#include "case.h"
#include <stdatomic.h>
struct Head {
  Ref top;
  long version;
};
struct Stack {
  _Atomic struct Head head;
};
static _Atomic struct Head global;
NOINLINE void push(_Atomic struct Head *head, long value) {
  struct Head seen = atomic_load(head), wanted;
  Ref node = cell(value);
  int tries = 0;
  do {
    node->next = seen.top;
    wanted = (struct Head){node, seen.version + 1};
    busy(1);
  } while (tries++ < value % 3 ||
           !atomic_compare_exchange_weak(head, &seen, wanted));
}
NOINLINE void move(_Atomic struct Head *to, _Atomic struct Head *from) {
  struct Head h = atomic_exchange(from, ((struct Head){0, 0}));
  busy(2);
  atomic_store(to, h);
}
int main(void) {
  struct Stack SP_GC *stack = SP_NEW(struct Stack);
  struct Stack *pinned = sp_pin(stack);
  sp_collect(SP_FULL);
  for (long i = 1; i <= 10; i++) {
    push(&global, i);
    move(&pinned->head, &global);
    sp_collect(SP_MINOR);
    busy(10);
    push(&pinned->head, 0);
    move(&global, &pinned->head);
  }
  long sum = 0;
  struct Head h = global;
  for (Ref c = h.top; c && sum < 100; c = c->next)
    sum += c->v;
  return CHECK(sum == 55);
}
