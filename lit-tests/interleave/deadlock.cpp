// A deadlock's place is the program's own line, not the C++ library's.
// RUN: %cxx %s -o %t
// RUN: exits 1 seedpoint sweep --count 1 -- %t | FileCheck %s
#include <cstdlib>
#include <future>
#include <thread>

// CHECK: FAIL: deadlock at consume{{.*}} deadlock.cpp:[[@LINE+3]]
// CHECK: thread 1 waits on a futex
// CHECK-NEXT: at #0 consume{{[^#]*}}deadlock.cpp:[[@LINE+1]]{{$}}
static void consume(std::future<void> Result) { Result.get(); }

int main() {
  std::promise<void> Promise;
  std::thread Consumer(consume, Promise.get_future());
  // The control run ends, so the test need not wait for its timeout.
  if (!std::getenv("SEEDPOINT_INTERLEAVE"))
    Promise.set_value();
  Consumer.join();
}
