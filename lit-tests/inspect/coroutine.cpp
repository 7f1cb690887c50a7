// A coroutine's frame is a named root, and a container's elements hang from the
// object that has the container.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{paths} = %S/Inputs/paths.py heap | FileCheck %s
// RUN: seedpoint c++ -std=c++20 -g -O2 %s -o case && %stress ./case && %{paths}

// CHECK-DAG: {{^}}coroutine frame in waiting() {{.*}} > struct Scope{{$}}
// CHECK-DAG: > struct Scope > {{.*}} struct Item{{$}}
// CHECK-DAG: {{^}}handle in main {{.*}} > struct Held{{$}}
// CHECK: , 0 unreached
#include <seedpoint/gc.hpp>

#include <coroutine>

using seedpoint::make, seedpoint::Ptr;

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
struct Park : std::suspend_always {
  static inline std::coroutine_handle<> parked;
  void await_suspend(std::coroutine_handle<> self) { parked = self; }
};

struct Item {
  long value;
};
struct Held {
  long value;
};
struct Scope {
  seedpoint::vector<Ptr<Item>> items;
};
static volatile long sink;

[[gnu::noinline]] Task waiting() {
  Ptr<Scope> scope = make<Scope>();
  scope->items.push_back(make<Item>());
  co_await Park();
  sink = scope->items[0]->value;
}

int main() {
  seedpoint::Handle<Held> held(SP_NEW(Held));
  waiting();
  int failed = sp_heap_dump("heap");
  Park::parked.resume();
  return failed;
}
