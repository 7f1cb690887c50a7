// The guided policy tells callers apart far above a runtime's one poll, and a
// sweep says which calling contexts it collected at.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: gcc -g -O0 %s $(seedpoint config --schedule-cflags --schedule-libs) -o plain
// RUN: clang -g -O2 -fno-optimize-sibling-calls %s $(seedpoint config --schedule-cflags --schedule-libs) -o optimised
// RUN: guided() { env SEEDPOINT_SEED=$1 SEEDPOINT_POLICY=guided "${@:2}"; }
// RUN: for vm in ./plain ./optimised; do for way in helpers recursion; do guided 1 $vm $way || exit; done; done
//
// A uniform seed shows that the program can fail.
// RUN: not env SEEDPOINT_SEED=1 SEEDPOINT_RATE=0.001 ./plain helpers
//
// Some seeds count again in a context that comes back after a pause.
// RUN: guided 3 ./optimised pause && not env SEEDPOINT_SEED=1 SEEDPOINT_POLICY=guided ./optimised pause
//
// RUN: seedpoint sweep --count 1 --no-compare -- ./plain report | FileCheck %s --check-prefix=ALL
// ALL:      site coverage: 1 site known, 1 reached, 1 collected at
// ALL-NEXT: context coverage: 2 calling contexts reached, 2 collected at{{$}}
// RUN: sparse() { seedpoint sweep --count 4 --policy uniform --rate 0.001 "$@" -- ./plain report; }
// RUN: sparse --shard 1/2 --json 1.json && sparse --shard 2/2 --json 2.json
// RUN: seedpoint merge 1.json 2.json --json all.json && seedpoint report all.json | FileCheck %s --check-prefix=SOME
// SOME:      Some calling contexts never collected at
// SOME-NEXT: poll deep-contexts.c:{{.*}} < once deep-contexts.c:{{[0-9]+}} < main
// SOME:      context coverage: 2 calling contexts reached, 1 collected at
//
// A stack that is deeper than the policy sees is owned up to.
// RUN: seedpoint sweep --count 1 -- ./plain abyss | grep 'the outer callers of 1 were not told apart'

#include <seedpoint/schedule.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

NOINLINE static int poll(void) {
  int collects = sp_schedule_poll();
  if (collects)
    sp_schedule_collected(1);
  return collects != 0;
}

#define HELPER(name, callee)                                                   \
  NOINLINE static int name(void) { return callee(); }
#define FIVE(name, callee)                                                     \
  HELPER(name##1, callee)                                                      \
  HELPER(name##2, name##1)                                                     \
  HELPER(name##3, name##2) HELPER(name##4, name##3) HELPER(name, name##4)
FIVE(a, poll)
FIVE(b, a)
FIVE(c, b)
FIVE(helpers, c)

NOINLINE static int descend(volatile int depth) {
  return depth ? descend(depth - 1) : poll();
}
NOINLINE static int recursion(void) { return descend(12); }

// These two have frames of one size.
NOINLINE static int often(int (*volatile way)(void)) { return way(); }
NOINLINE static int once(int (*volatile way)(void)) { return way(); }

NOINLINE static int repeat(int (*way)(void), volatile long times) {
  int last = 0;
  while (times--)
    last = often(way);
  return last;
}

int main(int argc, char **argv) {
  const char *mode = argv[argc - 1];
  if (!strcmp(mode, "abyss"))
    return descend(1000) < 0;
  if (!strcmp(mode, "pause")) {
    int last = 0;
    for (volatile int phase = 0; phase < 3; phase++)
      last = repeat(phase == 1 ? a : b, phase == 2 ? 1 : 50000);
    return !last;
  }
  int (*way)(void) = strcmp(mode, "recursion") ? helpers : recursion;
  repeat(way, 50000);
  return !once(way) && strcmp(mode, "report") != 0;
}
