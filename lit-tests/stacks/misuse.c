// No frame is passed over in silence, and reports show a fiber's own stack.
//
// RUN: seedpoint cc -O1 -g -I %inputs %s -o %t
// RUN: not seedpoint cc -I %inputs -DREFUSE -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
// DEFINE: %{fails} = sh -c '! "$0" $1 2>"$0.log" && FileCheck %s --check-prefix=$1 <"$0.log"' %t
// RUN: %stress %{fails} UNADDED
// RUN: %{fails} UNADDED-UNSEEN
// RUN: %{fails} UNSEEN
// RUN: %{fails} ORPHAN
// RUN: %{fails} REMOVED
// RUN: %{fails} TWICE
// RUN: %{fails} OVERLAP
// RUN: %{fails} EMPTY
// RUN: %{fails} MANAGED
// RUN: %{fails} HANDLER
// RUN: %stress %{fails} STALE
#include "Inputs/fiber.h"
#include "Inputs/switch.h"
#include <signal.h>

static void holds(Fiber *self) {
  for (Ref count = cell(0);;)
    yield(self, ++count->v);
}

static void *scheduler, *own;

static void holds_by_assembly(void) {
  for (Ref count = cell(0);; count->v++)
    switch_stacks(&own, scheduler);
}

static void collects(void) { sp_collect(SP_FULL); }

SP_NATIVE static void switch_with_no_wrapper(void) {
  switch_stacks(&scheduler, own);
}

NOINLINE static Fiber *abandon(void) {
  Ref owner = cell(0);
  Fiber *fiber = fiber_new(holds, owner);
  resume(fiber);
  sp_keep_alive(owner);
  return fiber;
}

static Fiber *preempting;
static void preempt(int signal) { resume(preempting); }

static long *volatile hidden;
SP_NATIVE static void hide(Ref c) { hidden = (long *)(uintptr_t)&c->v; }

NOINLINE static void read_stale(Fiber *self) { self->value = *hidden; }

static void hides(Fiber *self) {
  Ref held = cell(1);
  hide(held);
  yield(self, 0);
  read_stale(self);
  yield(self, held->v);
}

#ifdef REFUSE
// REFUSED: error: {{.*}}'makecontext' keeps the address of a managed object
void start(ucontext_t *context, Ref first) {
  makecontext(context, collects, 1, first);
}
#endif

int main(int count, char **words) {
  static _Alignas(16) char memory[STACK];
  const char *what = words[1];
  if (!strcmp(what, "UNADDED")) {
    // UNADDED: error: a fiber is suspended on a stack that was not added, {{.*}}holds {{.*}}sp_stack_add
    // UNADDED: crashed at {{.*}}holds{{.*}}fiber_main
    resume(fiber_bare(holds));
  } else if (!strcmp(what, "UNADDED-UNSEEN")) {
    // UNADDED-UNSEEN: error: a fiber is suspended on a stack that was not added
    switch_stacks(&scheduler, prepare_stack(memory + STACK, holds_by_assembly));
  } else if (!strcmp(what, "UNSEEN")) {
    // UNSEEN: error: {{.*}}sp_stack_switch
    sp_stack_add(memory, STACK, 0);
    own = prepare_stack(memory + STACK, collects);
    switch_with_no_wrapper();
  } else if (!strcmp(what, "ORPHAN")) {
    // ORPHAN: error: a fiber was resumed after its owner was collected
    Fiber *fiber = abandon();
    sp_collect(SP_FULL);
    resume(fiber);
  } else if (!strcmp(what, "REMOVED")) {
    // REMOVED: error: a fiber was resumed after its frames were given up
    Fiber *fiber = abandon();
    sp_stack_remove(fiber->stack);
    sp_stack_add(fiber->memory, STACK, 0);
    resume(fiber);
  } else if (!strcmp(what, "TWICE")) {
    // TWICE: error: sp_stack_remove of a stack that was already removed
    sp_stack *stack = sp_stack_add(memory, STACK, 0);
    sp_stack_remove(stack);
    sp_stack_remove(stack);
  } else if (!strcmp(what, "OVERLAP")) {
    // OVERLAP: error: sp_stack_add: the memory at {{.*}} overlaps
    sp_stack_add(memory, STACK / 2, 0);
    sp_stack_add(memory + STACK / 4, STACK / 2, 0);
  } else if (!strcmp(what, "EMPTY")) {
    // EMPTY: error: sp_stack_add: 0 bytes at {{.*}} are no stack
    sp_stack_add(memory, 0, 0);
  } else if (!strcmp(what, "MANAGED")) {
    // MANAGED: error: sp_stack_add: {{.*}} is a managed object{{.*}}mmap
    sp_stack_add(sp_pin(SP_NEW_ARRAY(char, STACK)), STACK, 0);
  } else if (!strcmp(what, "HANDLER")) {
    // HANDLER: error: a signal handler that interrupted running code{{.*}} cannot switch
    preempting = fiber_new(holds, 0);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = preempt}, 0);
    __builtin_debugtrap();
  } else {
    // STALE: ERROR: stale pointer
    // STALE: used at {{.*}}read_stale{{.*}}hides{{.*}}fiber_main
    // STALE: moved at {{.*}}resume{{.*}}main
    Fiber *fiber = fiber_new(hides, 0);
    resume(fiber);
    sp_collect(SP_FULL);
    resume(fiber);
  }
  return 0;
}
