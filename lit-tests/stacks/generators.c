// The frames of suspended fibers are roots, whichever stack a collection starts
// on.
//
// RUN: %try
#include "Inputs/fiber.h"

// Yields the sum of a list that grows each time.
static void sums(Fiber *self) {
  long step = self->value;
  for (Ref list = 0;;) {
    Ref head = cell(step);
    head->next = list;
    list = head;
    if (step == 2)
      sp_collect(SP_MINOR);
    long sum = 0;
    for (Ref c = list; c; c = c->next)
      sum += c->v;
    yield(self, sum);
  }
}

static void side_by_side(void) {
  Fiber *fibers[3];
  for (int i = 0; i < 3; i++)
    (fibers[i] = fiber_new(sums, 0))->value = i + 1;
  Ref right = cell(0);
  for (long round = 1; round <= 5; round++) {
    for (int i = 0; i < 3; i++)
      right->v += resume(fibers[i]) == round * (i + 1);
    sp_collect(round % 2 ? SP_MINOR : SP_FULL);
  }
  for (int i = 0; i < 3; i++)
    fiber_free(fibers[i]);
  collect_both();
  EXPECT(right->v == 15);
}

NOINLINE static long descend(Fiber *self, long depth) {
  Ref mine = cell(depth);
  yield(self, depth);
  long below = depth ? descend(self, depth - 1) : 0;
  yield(self, depth);
  return below + mine->v;
}

static void deep(Fiber *self) { self->value = descend(self, 20); }

// It resumes a fiber of its own, whose stack is one of its locals.
static void nesting(Fiber *self) {
  _Alignas(16) char memory[32 << 10];
  Fiber inner = {.memory = memory, .size = sizeof memory};
  Ref count = cell(0);
  fiber_restart(&inner, deep);
  sp_stack *stack = sp_stack_add(memory, sizeof memory, 0);
  for (resume(&inner); !inner.finished; resume(&inner))
    yield(self, ++count->v);
  sp_stack_remove(stack);
  self->value = inner.value + count->v;
}

static long finish(Fiber *fiber) {
  while (resume(fiber), !fiber->finished)
    sp_collect(SP_MINOR);
  return fiber->value;
}

// The memory serves one fiber after another, finished or not.
static void nested_and_reused(void) {
  Fiber *fiber = fiber_new(nesting, 0);
  EXPECT(finish(fiber) == 210 + 42);
  fiber_restart(fiber, deep);
  resume(fiber);
  resume(fiber);
  collect_both();
  fiber_restart(fiber, deep);
  collect_both();
  EXPECT(finish(fiber) == 210);
  fiber_free(fiber);
}

static Ref *mailbox;

static void receive(Fiber *self) {
  Ref message = 0;
  mailbox = &message;
  yield(self, 0);
  self->value = message->v;
}

// A sender writes a local of a fiber that has long been idle.
static void written_while_idle(void) {
  Fiber *fiber = fiber_new(receive, 0);
  resume(fiber);
  collect_both();
  sp_collect(SP_MINOR);
  Ref sent = cell(7);
  *mailbox = sent;
  sp_collect(SP_MINOR);
  EXPECT(*mailbox == sent && resume(fiber) == 7);
  fiber_free(fiber);
}

NOINLINE static void leave_by_setcontext(ucontext_t *to) { setcontext(to); }

static void switch_by_halves(ucontext_t *from, ucontext_t *to) {
  volatile int back = 0;
  Ref held = cell(5);
  getcontext(from);
  if (!back++)
    leave_by_setcontext(to);
  EXPECT(held->v == 5);
}

static void halves(Fiber *self) {
  for (Ref count = cell(0);; collect_both()) {
    self->value = ++count->v;
    switch_by_halves(&self->context, &self->resumer);
  }
}

static void getcontext_and_setcontext(void) {
  Fiber *fiber = fiber_new(halves, 0);
  for (long i = 1; i <= 3; i++, collect_both()) {
    switch_by_halves(&fiber->resumer, &fiber->context);
    EXPECT(fiber->value == i);
  }
  fiber_free(fiber);
}

static void adds_and_removes_itself(Fiber *self) {
  Ref held = cell(9);
  sp_stack *stack = sp_stack_add(self->memory, STACK, 0);
  yield(self, 0);
  sp_stack_remove(stack);
  collect_both();
  yield(self, held->v);
}

// A stack that was not added may collect, and may yield with no reference.
static void holds_nothing(Fiber *self) {
  for (;;) {
    yield(self, busy(5));
    collect_both();
  }
}

static void not_added_first(void) {
  Fiber *late = fiber_bare(adds_and_removes_itself);
  Fiber *never = fiber_bare(holds_nothing);
  Ref sum = cell(0);
  for (int i = 0; i < 2; i++, collect_both()) {
    long both = resume(late) + resume(never);
    sum->v += both;
  }
  fiber_free(late);
  fiber_free(never);
  collect_both();
  EXPECT(sum->v == 29);
}

// An inhibit region belongs to the thread, so another fiber may end it.
static void ends_region(Fiber *self) {
  for (Ref count = cell(0);; yield(self, ++count->v)) {
    sp_inhibit_end();
    collect_both();
  }
}

static void switch_while_inhibited(void) {
  Fiber *fiber = fiber_new(ends_region, 0);
  Ref sum = cell(0);
  for (int i = 0; i < 3; i++) {
    sp_inhibit_begin();
    long value = resume(fiber);
    sum->v += value;
  }
  fiber_free(fiber);
  EXPECT(sum->v == 6);
}

int main(void) {
  side_by_side();
  nested_and_reused();
  written_while_idle();
  getcontext_and_setcontext();
  not_added_first();
  switch_while_inhibited();
  return CHECK(1);
}
