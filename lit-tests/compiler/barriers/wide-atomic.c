// A lock-free stack keeps {reference, version} in an old object and swaps both with one 16-byte atomic.
// The swap has a write barrier, and the references in its operands are roots.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -mcx16 %s
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -w %s -latomic
// REQUIRES: x86_64
#include "case.h"

struct Head {
  _Alignas(16) Ref top;
  long version;
};
struct Stack {
  struct Head head;
};

NOINLINE void push(struct Head *head, long value) {
  Ref node = cell(value);
  struct Head seen, wanted;
  __atomic_load(head, &seen, __ATOMIC_ACQUIRE);
  do {
    node->next = seen.top;
    wanted = (struct Head){node, seen.version + 1};
  } while (!__atomic_compare_exchange(head, &seen, &wanted, 0, __ATOMIC_RELEASE,
                                      __ATOMIC_ACQUIRE));
}

int main(void) {
  struct Stack SP_GC *stack = SP_NEW(struct Stack);
  struct Stack *pinned = sp_pin(stack);
  sp_collect(SP_FULL);
  for (long i = 1; i <= 10; i++) {
    push(&pinned->head, i);
    sp_collect(SP_MINOR);
    busy(100);
  }
  long sum = 0;
  for (Ref c = stack->head.top; c && sum < 100; c = c->next)
    sum += c->v;
  return CHECK(sum == 55 && stack->head.version == 10);
}
