// Boost.Context needs only an allocator that adds its stacks.
//
// RUN: env CROSS= %try -std=c++17 -lboost_context
#include "Inputs/fiber.h"
#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>
#include <boost/coroutine2/coroutine.hpp>
#include <string>
#include <thread>

namespace context = boost::context;

struct AddedStack {
  context::fixedsize_stack memory;
  sp_stack *stack = nullptr;

  context::stack_context allocate() {
    context::stack_context made = memory.allocate();
    stack = sp_stack_add((char *)made.sp - made.size, made.size, nullptr);
    return made;
  }
  void deallocate(context::stack_context &made) {
    sp_stack_remove(stack);
    memory.deallocate(made);
  }
};

static long last, unwound;

struct Guard {
  Ref held;
  ~Guard() {
    collect_both();
    unwound += held->v;
  }
};

static context::fiber counter(long limit) {
  return {std::allocator_arg, AddedStack(), [limit](context::fiber &&resumer) {
            Guard guard{cell(100)};
            for (Ref count = cell(0); count->v < limit; collect_both()) {
              last = ++count->v;
              resumer = std::move(resumer).resume();
            }
            return std::move(resumer);
          }};
}

static void step(void *fiber) {
  auto &suspended = *static_cast<context::fiber *>(fiber);
  suspended = std::move(suspended).resume();
}

// Boost keeps a closure, and what a coroutine yields, above the stack's frames.
static void aboveTheFrames() {
  context::fiber captures(std::allocator_arg, AddedStack(),
                          [held = cell(7), text = std::string(40, 'x')](
                              context::fiber &&resumer) mutable {
                            for (;; resumer = std::move(resumer).resume()) {
                              last = held->v;
                              held = cell(last + 1);
                            }
                            return std::move(resumer);
                          });
  using Cells = boost::coroutines2::coroutine<Ref>;
  Cells::pull_type cells(AddedStack(), [](Cells::push_type &sink) {
    for (long i = 7;; i++)
      sink(cell(i));
  });
  for (long i = 7; i < 10; i++, cells()) {
    sp_collect(SP_MINOR);
    collect_both();
    busy(50);
    step(&captures);
    EXPECT(last == i && cells.get()->v == i);
  }
}

// What is pushed waits in plain bytes, among the locals of Boost's own frame.
static void pushed() {
  using Cells = boost::coroutines2::coroutine<Ref>;
  Cells::push_type sink(AddedStack(), [](Cells::pull_type &source) {
    for (;; source()) {
      sp_collect(SP_MINOR);
      collect_both();
      busy(50);
      last = source.get()->v;
    }
  });
  for (long i = 7; i < 10; i++) {
    sink(cell(i));
    EXPECT(last == i);
  }
}

int main() {
  pushed();
  aboveTheFrames();
  Ref sum = cell(0);
  for (context::fiber finishes = counter(3); finishes; collect_both()) {
    step(&finishes);
    sum->v += last;
  }
  EXPECT(sum->v == 1 + 2 + 3 + 3 && unwound == 100);
  {
    context::fiber endless = counter(1000);
    sp_stack_switch(step, &endless);
    std::thread(step, &endless).join();
    endless = std::move(endless).resume_with([](context::fiber &&resumer) {
      collect_both();
      return std::move(resumer);
    });
    collect_both();
    EXPECT(last == 3);
    // Destroying a fiber unwinds it by an exception, even one that never ran.
    context::fiber unused = counter(1);
  }
  EXPECT(unwound == 200);
  {
    // One that holds no reference needs nothing.
    context::fiber plain([](context::fiber &&resumer) {
      for (;; collect_both())
        resumer = std::move(resumer).resume();
      return std::move(resumer);
    });
    step(&plain);
    step(&plain);
  }
  collect_both();
  return CHECK(sum->v == 9);
}
