// libstdc++'s threads attach themselves, and its waits let others collect. The
// scope wrappers work in containers.
//
// RUN: seedpoint c++ -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// RUN: %stress %t | FileCheck %s
// CHECK: ok
#include "case.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

int main() {
  std::mutex Guard;
  std::condition_variable Changed;
  std::vector<seedpoint::Handle<Cell>> Queue;
  long Sum = 0;
  std::thread Consumer([&] {
    Ref Total = cell(0);
    std::unique_lock<std::mutex> Held(Guard);
    Changed.wait(Held, [&] { return Queue.size() == 10; });
    for (const seedpoint::Handle<Cell> &Item : Queue)
      Total->v += Item->v;
    Sum = Total->v;
  });

  seedpoint::Pin<Cell> Pinned(cell(100));
  for (long I = 1; I <= 10; ++I) {
    sp_collect(I % 2 ? SP_MINOR : SP_FULL);
    std::lock_guard<std::mutex> Held(Guard);
    Queue.emplace_back(cell(I));
    Changed.notify_one();
  }
  Consumer.join();
  sp_stats Stats;
  sp_stats_get(&Stats);
  return CHECK(Sum == 55 && Pinned->v == 100 && Stats.objects_moved >= 9);
}
