// A coroutine that nothing calls is compiled like any other.
//
// RUN: seedpoint c++ -std=c++20 -O0 -I%inputs -c %s -o %t.o
// RUN: seedpoint c++ -std=c++20 -O2 -I%inputs -c %s -o %t.o
// RUN: seedpoint c++ -std=c++20 -O0 -I%inputs -S -emit-llvm %s -o - | FileCheck %s
// CHECK-NOT: presplitcoroutine
#include "case.h"

#include <coroutine>

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

static Task count(Ref counter) {
  counter->v++;
  co_return;
}

// clang emits the callee of a case that it cannot reach, and the call is
// dropped.
void start(Ref counter) {
  return;
unreached:
  count(counter);
  goto unreached;
}
