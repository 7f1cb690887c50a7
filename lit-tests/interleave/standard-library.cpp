// The C++ library's threads replay. Many of its waits are bare futexes.
// RUN: %cxx %s -o %t && replays %t
//
// std::barrier hashes a thread's address, so it needs the addresses that a
// sweep's replay has.
// RUN: %if fixed-addresses %{ %cxx %s -DBARRIER -o %t.2 && env SEEDS=1 replays seedpoint replay %t.2 %}
#include "Inputs/trace.h"

#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

static std::mutex Lock;
static std::shared_mutex Table;
static std::condition_variable Changed;
static std::once_flag Once;
static std::latch Started(3);
static std::barrier<> Round(3);
static std::counting_semaphore<> Permits(1);
static std::atomic<int> Ball;
static int Finished, Calls;

static void work(char Who) {
  static const int Guarded = (note('!'), ++Calls);
  std::call_once(Once, [] { note('?'); });
  Started.arrive_and_wait();
  for (int I = 0; I < 4; ++I) {
    Permits.acquire();
    note(Who);
    Permits.release();
    if (I % 2)
      std::shared_lock{Table}, note(Who);
    else
      std::scoped_lock{Table, Lock}, note(Who);
    for (int Seen; (Seen = Ball) % 3 != Who - 'a';)
      Ball.wait(Seen);
    ++Ball;
    Ball.notify_all();
#ifdef BARRIER
    Round.arrive_and_wait();
#endif
  }
  std::this_thread::sleep_for(100us);
  std::lock_guard Held(Lock);
  Finished += Guarded;
  Changed.notify_one();
}

int main() {
  std::promise<int> Promise;
  std::future<int> Promised = Promise.get_future();
  auto Answer = std::async(std::launch::async, [&] {
    note('f');
    return Promised.get() + 1;
  });
  EXPECT(Answer.wait_for(200us) == std::future_status::timeout);
  {
    std::vector<std::jthread> Threads;
    for (char Who : {'a', 'b', 'c'})
      Threads.emplace_back(work, Who);
    std::unique_lock Held(Lock);
    while (!Changed.wait_for(Held, 100us, [] { return Finished == 3; }))
      note('.');
  }
  Promise.set_value(41);
  EXPECT(Answer.get() == 42 && Calls == 1 && Ball == 12);
  return finish();
}
