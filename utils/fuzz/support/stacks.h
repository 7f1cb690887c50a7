// Fibers and coroutines for random programs. No switch changes the order of
// what a program does, so a build that cannot switch gives the same checksum.
#ifndef SEEDPOINT_FUZZ_STACKS_H
#define SEEDPOINT_FUZZ_STACKS_H

#include "support.h"

// These sanitizers keep state for each stack, and would have to be told too.
#if defined(REFERENCE) || __has_feature(address_sanitizer) ||                  \
    __has_feature(hwaddress_sanitizer) || __has_feature(thread_sanitizer) ||   \
    __has_feature(safe_stack)
static inline void on_fiber(void (*body)(void *), void *argument, int owned) {
  body(argument);
}
static inline void pause_fiber(u64 n) {}
#else
#include <stdlib.h>
#include <ucontext.h>

struct Fiber {
  ucontext_t own, resumer;
  void (*body)(void *);
  void *argument;
  u64 pause;
  int finished;
};
// Both files of a batch share it.
__attribute__((weak)) struct Fiber *running_fiber;

static void fiber_entry(void) {
  struct Fiber *self = running_fiber;
  self->body(self->argument);
  self->finished = 1;
}

// Runs `body` to its end on a new stack, and collects whenever it pauses.
static void on_fiber(void (*body)(void *), void *argument, int owned) {
  enum { STACK_BYTES = 8 << 20 };
  struct Fiber fiber = {.body = body, .argument = argument};
  struct Fiber *outer = running_fiber;
  void *memory = malloc(STACK_BYTES);
  Ref owner = owned ? fresh(0, 0) : 0;
  sp_stack *added = sp_stack_add(memory, STACK_BYTES, owner);
  getcontext(&fiber.own);
  fiber.own.uc_stack.ss_sp = memory;
  fiber.own.uc_stack.ss_size = STACK_BYTES;
  fiber.own.uc_link = &fiber.resumer;
  makecontext(&fiber.own, fiber_entry, 0);
  for (running_fiber = &fiber;
       swapcontext(&fiber.resumer, &fiber.own), !fiber.finished;)
    for (u64 left = 1 + fiber.pause % 3; left; left--)
      sp_collect(fiber.pause % 5 == left ? SP_FULL : SP_MINOR);
  running_fiber = outer;
  sp_keep_alive(owner);
  sp_stack_remove(added);
  free(memory);
}

static inline void pause_fiber(u64 n) {
  struct Fiber *self = running_fiber;
  if (self) {
    self->pause = n;
    swapcontext(&self->own, &self->resumer);
  }
}
#endif

// Another fiber writes a slot, which may be a local of the suspended stack.
static void fill_slot(void *slot) {
  Ref held = fresh(3, *(Ref *)slot);
  pause_fiber(held->next ? held->next->n : 0);
  *(Ref *)slot = fresh(5, held);
  pause_fiber(0);
}

#ifdef __cplusplus
#include <coroutine>

// An exception cannot leave a stack, so it is thrown again on the other.
template <class F> void closure_on_fiber(int owned, F function) {
  struct Call {
    F &function;
    bool threw;
    Thrown thrown;
  } call = {function, false, {}};
  on_fiber(
      [](void *own) {
        Call &call = *static_cast<Call *>(own);
        try {
          call.function();
        } catch (Thrown &thrown) {
          call.threw = true;
          call.thrown = thrown;
        }
      },
      &call, owned);
  if (call.threw)
    throw call.thrown;
}

// A generator of references, which it may never finish.
struct Steps {
  struct promise_type {
    Ref yielded = nullptr;
    Steps get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Ref node) {
      yielded = node;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle handle;
  ~Steps() { handle.destroy(); }
  void advance() {
    if (!handle.done())
      handle.resume();
  }
  Ref last() const { return handle.promise().yielded; }
};
#endif

#endif
