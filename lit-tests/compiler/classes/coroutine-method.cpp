// A suspended method has only `this`, which keeps its object alive and in place.
// RUN: env LEVELS="-O0 -O2" %run_case %t ok c++ -std=c++20 %s
#include "case.h"
#include <coroutine>
#include <seedpoint/objects.hpp>

struct Task {
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> Resume;
};

struct Reader {
  Ref Held = cell(42);
  Task read(long &Result) {
    co_await std::suspend_always();
    Result = Held->v;
  }
};

NOINLINE static Task start(long &Result) {
  return seedpoint::make<Reader>()->read(Result);
}

int main() {
  long Result = 0;
  Task Pending = start(Result);
  sp_collect(SP_MINOR);
  sp_collect(SP_FULL);
  Pending.Resume();
  return CHECK(Result == 42);
}
