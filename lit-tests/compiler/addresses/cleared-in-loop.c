// The optimiser makes an integer store of a memset. If a loop only sometimes
// runs that store, it then keeps the whole slot in an integer, across polls.
// RUN: %run_case %t ok cc %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -D_FORTIFY_SOURCE=2 %s
#include "case.h"

struct One {
  Ref held;
};
struct Mixed {
  char tag;
  Ref held;
  int count;
};
volatile long never = -1, trips = 3;

static void wipe(void *start, size_t size) { memset(start, 0, size); }

#define KEEPS(name, type, clear)                                               \
  NOINLINE long name(Ref value) {                                              \
    type local;                                                                \
    local.held = value;                                                        \
    for (long i = 0; i < trips; i++) {                                         \
      if (i == never)                                                          \
        (clear);                                                               \
      busy(2);                                                                 \
    }                                                                          \
    return local.held ? local.held->v : 0;                                     \
  }

KEEPS(direct, struct One, memset(&local, 0, sizeof local))
KEEPS(mixed, struct Mixed, memset(&local, 0, sizeof local))
KEEPS(helped, struct One, wipe(&local, sizeof local))
KEEPS(helped_mixed, struct Mixed, wipe(&local, sizeof local))
KEEPS(zeroed, struct One, __builtin_bzero(&local, sizeof local))
KEEPS(filled, struct One, memset(&local, 0xff, sizeof local))

// A program's own integer store has the same effect. The slot is then ambiguous.
static void wipe_word(void *word) {
  *(long __attribute__((may_alias)) *)word = 0;
}
KEEPS(punned, struct One, wipe_word(&local))

NOINLINE long clears(Ref value) {
  struct Mixed local = {1, value, 2};
  struct One other = {value};
  memset(&local, 0, sizeof local);
  wipe(&other, sizeof other);
  return local.tag || local.held || local.count || other.held;
}

int main(void) {
  Ref one = cell(1);
  long sum = direct(one) + mixed(one) + helped(one) + helped_mixed(one) +
             zeroed(one) + filled(one) + punned(one);
  return CHECK(sum == 7 && !clears(one));
}
