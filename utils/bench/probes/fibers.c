// The CPU time of a switch, and of a minor collection beside idle fibers.
//   fibers assembly|ucontext   switches; -DBARE builds it with no collector
//   fibers idle COUNT          each fiber holds a reference
//   fibers lending COUNT       each has also passed on the address of one
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef BARE
#define SP_NATIVE
#define sp_stack_add(low, size, owner) ((void)0)
#define sp_stack_switch(how, argument) how(argument)
#else
#include <seedpoint/gc.h>
#endif

#include "../../../lit-tests/stacks/Inputs/switch.h"

enum { StackBytes = 16 << 10, Switches = 2000000 };

// While one side runs, this is where the other is suspended.
static void *other;
static ucontext_t contexts[2];
static long turns;

__attribute__((noinline)) SP_NATIVE static void exchange(void *with) {
  switch_stacks((void **)with, *(void **)with);
}

static void assembly_partner(void) {
  for (;; turns++)
    sp_stack_switch(exchange, (void *)&other);
}

static void ucontext_partner(void) {
  for (;; turns++)
    swapcontext(&contexts[1], &contexts[0]);
}

static char *new_stacks(long count) {
  return mmap(0, count * StackBytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static long time_switches(int by_assembly) {
  char *stack = new_stacks(1);
  sp_stack_add(stack, StackBytes, 0);
  other = prepare_stack(stack + StackBytes, assembly_partner);
  getcontext(&contexts[1]);
  contexts[1].uc_stack = (stack_t){.ss_sp = stack, .ss_size = StackBytes / 2};
  makecontext(&contexts[1], ucontext_partner, 0);
  long rounds = by_assembly ? Switches / 2 : Switches / 20;
  long start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  if (by_assembly)
    for (long i = 0; i < rounds; i++)
      sp_stack_switch(exchange, (void *)&other);
  else
    for (long i = 0; i < rounds; i++)
      swapcontext(&contexts[0], &contexts[1]);
  fprintf(stderr, "switch_ps=%ld\n",
          (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) * 500 / rounds);
  return turns == rounds - 1;
}

#ifndef BARE
typedef struct Cell SP_GC *Ref;
struct Cell {
  Ref next;
};

static void holder(void) {
  Ref held = SP_NEW(struct Cell);
  for (;; sp_keep_alive(held))
    sp_stack_switch(exchange, (void *)&other);
}

static void lender(void) {
  static Ref *volatile lent;
  Ref held = SP_NEW(struct Cell);
  for (lent = &held;; turns += lent == &held)
    sp_stack_switch(exchange, (void *)&other);
}

// Each minor has a thousand survivors. The first few promote what fibers hold.
static long time_minors(void (*entry)(void), long count) {
  enum { WarmUp = 4, Minors = 200, Survivors = 1000 };
  char *stacks = new_stacks(count + 1);
  for (long i = 0; i < count; i++) {
    char *stack = stacks + i * StackBytes;
    sp_stack_add(stack, StackBytes, 0);
    other = prepare_stack(stack + StackBytes, entry);
    sp_stack_switch(exchange, (void *)&other);
  }
  long total = 0;
  for (long i = -WarmUp; i < Minors; i++) {
    Ref list = 0;
    for (long left = Survivors; left; left--) {
      Ref head = SP_NEW(struct Cell);
      head->next = list;
      list = head;
    }
    long start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    sp_collect(SP_MINOR);
    total += i < 0 ? 0 : nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
    sp_keep_alive(list);
  }
  fprintf(stderr, "collection_ns=%ld\n", total / Minors);
  return 1;
}
#endif

int main(int argc, char **argv) {
  const char *kind = argc > 1 ? argv[1] : "";
#ifndef BARE
  if (argc > 2)
    return !printf("%ld\n", time_minors(strcmp(kind, "idle") ? lender : holder,
                                        atol(argv[2])));
#endif
  printf("%ld\n", time_switches(!strcmp(kind, "assembly")));
}
