// A stack with an owner is traced only while that is reachable or the fiber
// runs, and an idle one is not read by minor collections.
//
// RUN: env LEVELS=-O2 %try
// RUN: cd %t && seedpoint cc -O0 -I %inputs %s -o program
// RUN: env SEEDPOINT_SEED=2 SEEDPOINT_RATE=0.2 SEEDPOINT_VERIFY=1 ./program | grep -x ok
#include "Inputs/fiber.h"

static Ref starting;
static long freed;

static Fiber *fiber_of(sp_ref owner) { return (Fiber *)((Ref)owner)->v; }

static void release(sp_ref owner) {
  fiber_free(fiber_of(owner));
  freed++;
}

static Ref take_owner(void) {
  Ref owner = starting;
  starting = 0;
  return owner;
}

NOINLINE static Ref start(void (*body)(Fiber *), void (*finalizer)(sp_ref),
                          Ref next) {
  Ref owner = starting = cell(0);
  Fiber *fiber = fiber_new(body, owner);
  owner->v = (long)fiber;
  owner->next = next;
  if (finalizer)
    sp_finalize(owner, finalizer);
  resume(fiber);
  return owner;
}

// Its frames refer to its own owner.
static void count(Fiber *self) {
  Ref owner = take_owner(), total = cell(0);
  for (;;)
    yield(fiber_of(owner), ++total->v);
}

static long reclaim(int kind) {
  freed = 0;
  sp_collect(kind);
  sp_run_finalizers();
  return freed;
}

NOINLINE static void use_and_abandon(void) {
  Ref owner = start(count, release, 0);
  for (long i = 2; i < 5; i++)
    EXPECT(!reclaim(i % 2 ? SP_FULL : SP_MINOR) &&
           resume(fiber_of(owner)) == i);
  sp_keep_alive(owner);
}

static void dies_with_owner(void) {
  use_and_abandon();
  EXPECT(reclaim(SP_FULL) == 1);
  // An owner that is still young needs no full collection.
  sp_inhibit_begin();
  start(count, release, 0);
  sp_inhibit_end();
  EXPECT(reclaim(SP_MINOR) == 1);
}

// Only its frames reach the next fiber's owner.
static void forward(Fiber *self) {
  Ref owner = take_owner(), next = owner->next, mine = cell(1);
  owner->next = 0;
  for (yield(self, 0);; sp_keep_alive(next)) {
    long rest = next ? resume(fiber_of(next)) : 0;
    yield(self, rest + mine->v);
  }
}

NOINLINE static void use_chain(long length) {
  Ref first = 0;
  for (long i = 0; i < length; i++)
    first = start(forward, release, first);
  EXPECT(!reclaim(SP_MINOR) && !reclaim(SP_FULL));
  EXPECT(resume(fiber_of(first)) == length);
  sp_keep_alive(first);
}

static void chain(void) {
  use_chain(40);
  EXPECT(reclaim(SP_FULL) == 40);
}

static void wait_with(Fiber *self, long *value) {
  long before = *value;
  yield(self, 0);
  yield(self, *value == before);
}

// The address that it has passed pins its own owner.
static void pinning(Fiber *self) {
  void (*volatile unknown)(Fiber *, long *) = wait_with;
  Ref owner = take_owner();
  unknown(self, (long *)sp_raw(&owner->v));
}

NOINLINE static void use_pinning(void) {
  Ref owner = start(pinning, release, 0);
  EXPECT(!reclaim(SP_MINOR) && !reclaim(SP_MINOR) && !reclaim(SP_FULL));
  EXPECT(resume(fiber_of(owner)) == 1);
  sp_keep_alive(owner);
}

static void resume_once_more(sp_ref owner) {
  collect_both();
  EXPECT(resume(fiber_of(owner)) == 2);
  release(owner);
}

static Ref handed_over;

NOINLINE static void forget_owner(void) { handed_over = starting = 0; }

static void outlives_last_reference(Fiber *self) {
  forget_owner();
  Ref mine = cell(3);
  yield(self, 0);
  forget_owner();
  long early = reclaim(SP_FULL);
  yield(self, early + mine->v);
}

NOINLINE static Fiber *start_held(void) {
  return fiber_of(handed_over = start(outlives_last_reference, release, 0));
}

static void pins_finalizers_and_running(void) {
  use_pinning();
  EXPECT(reclaim(SP_FULL) == 1);
  // A finalizer may resume the fiber, as to unwind it.
  start(count, resume_once_more, 0);
  EXPECT(reclaim(SP_FULL) == 1);
  Fiber *running = start_held();
  EXPECT(resume(running) == 3);
  EXPECT(reclaim(SP_FULL) == 1);
}

NOINLINE static Fiber *start_without_finalizer(void) {
  return fiber_of(start(count, 0, 0));
}

NOINLINE static void leave_idle(void) {
  Ref owner = start(count, release, 0);
  Fiber *idle = fiber_of(owner);
  collect_both();
  mprotect(idle->memory, STACK, PROT_NONE);
  busy(100);
  sp_collect(SP_MINOR);
  mprotect(idle->memory, STACK, PROT_READ | PROT_WRITE);
  EXPECT(resume(idle) == 2);
  sp_keep_alive(owner);
}

static void never_read(void) {
  Fiber *dead = start_without_finalizer();
  sp_collect(SP_FULL);
  mprotect(dead->memory, STACK, PROT_NONE);
  collect_both();
  fiber_free(dead);
  // A schedule has the marker and the verifier read every live stack.
  if (!getenv("SEEDPOINT_SEED")) {
    leave_idle();
    EXPECT(reclaim(SP_FULL) == 1);
  }
}

enum { KEPT = 8 };
static Ref kept[KEPT];

NOINLINE static void replace(long slot) {
  if (kept[slot])
    EXPECT(resume(fiber_of(kept[slot])) == 2);
  kept[slot] = start(forward, release, start(forward, release, 0));
}

// Old owners die with no explicit collection, so by marking in slices.
static void marked_in_slices(void) {
  long made = 0;
  for (freed = 0; freed < 100; made += 2) {
    EXPECT(made < 20000);
    replace(made / 2 % KEPT);
    if (!getenv("SEEDPOINT_SEED"))
      for (int i = 0; i < 64; i++)
        SP_NEW_ARRAY(char, 16 << 10);
    sp_collect(SP_MINOR);
    sp_collect(SP_MINOR);
    sp_run_finalizers();
  }
}

int main(void) {
  dies_with_owner();
  chain();
  pins_finalizers_and_running();
  never_read();
  marked_in_slices();
  return CHECK(1);
}
