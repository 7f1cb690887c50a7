// Unions work with the other features that hide a value's type: atomics, `...`,
// classes in the heap, containers and fibers.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok c++ %s
#include "union-value.h"

#include <atomic>
#include <cstdarg>
#include <seedpoint/gc.hpp>
#include <ucontext.h>
#include <variant>

using Either = std::variant<long, Ref>;

union Word {
  const char *Text;
  Ref Object;
};

static void collectBoth() {
  sp_collect(SP_MINOR);
  sp_collect(SP_FULL);
}

NOINLINE static Word wordOf(long N) {
  Word Made;
  Made.Object = cell(N);
  return Made;
}

NOINLINE static long readLater(int Count, ...) {
  va_list Arguments;
  va_start(Arguments, Count);
  collectBoth();
  long Sum = va_arg(Arguments, Word).Object->v;
  collectBoth();
  Sum += va_arg(Arguments, Value).as.r->v;
  va_end(Arguments);
  return Sum;
}

struct Node {
  Either Held;
  seedpoint::map<int, Either> Children;
  NOINLINE void set(long N) { Held = cell(N); }
};

static std::atomic<Word> Shared;
static ucontext_t Main, Fiber;

static void runFiber() {
  Word Held = wordOf(7);
  swapcontext(&Fiber, &Main);
  EXPECT(Held.Object->v == 7);
}

int main() try {
  Shared.store(wordOf(1));
  collectBoth();
  Word Taken = Shared.exchange(wordOf(2));
  collectBoth();
  EXPECT(Taken.Object->v == 1 && Shared.load().Object->v == 2);

  EXPECT(readLater(2, wordOf(3), Value{REF, {.r = cell(4)}}) == 7);

  auto Object = seedpoint::make<Node>();
  collectBoth();
  Object->set(5);
  Object->Children[1] = cell(6);
  collectBoth();
  EXPECT(std::get<Ref>(Object->Held)->v == 5);
  EXPECT(std::get<Ref>(Object->Children[1])->v == 6);

  static char Stack[1 << 17];
  getcontext(&Fiber);
  Fiber.uc_stack = {Stack, 0, sizeof Stack};
  Fiber.uc_link = &Main;
  makecontext(&Fiber, runFiber, 0);
  sp_stack *Added = sp_stack_add(Stack, sizeof Stack, nullptr);
  swapcontext(&Main, &Fiber);
  collectBoth();
  busy(20);
  swapcontext(&Main, &Fiber);
  sp_stack_remove(Added);
  return CHECK(!failures);
} catch (...) {
  return CHECK(false);
}
