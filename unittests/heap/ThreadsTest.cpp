// The handshake. Under ThreadSanitizer, these also show that it orders every
// access that a thread and a collector make to the same object.
#include "Native.h"

#include <atomic>
#include <gtest/gtest.h>
#include <mutex>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace heaptest;

namespace {

template <class Function> void blocking(Function Body) {
  sp_blocking(
      [](void *Context) -> void * {
        (*static_cast<Function *>(Context))();
        return nullptr;
      },
      &Body);
}

template <class Function> std::thread attached(Function Body) {
  return std::thread([Body] {
    seedpoint::AttachedThread Scope;
    Body();
  });
}

void join(std::thread &Thread) {
  blocking([&] { Thread.join(); });
}

TEST(Threads, ShareAListWhileOneSpinsAndOneBlocks) {
  constexpr uint64_t Workers = 4, Rounds = 2000;
  int Pipe[2];
  ASSERT_EQ(pipe(Pipe), 0);
  std::atomic<bool> Done = false;
  std::mutex Guard;
  Handle<Pair> Head(newPair(0));
  uint64_t MovedBefore = stats().objects_moved;

  std::thread Spinner = attached([&] {
    while (!Done.load(std::memory_order_relaxed))
      sp_safepoint();
  });
  std::thread Reader = attached([&] {
    seedpoint::Pin<Pair> Buffer(newPair(0));
    blocking([&] { EXPECT_EQ(read(Pipe[0], &Buffer->Value, 8), 8); });
    EXPECT_EQ(Buffer->Value, Rounds);
  });
  std::vector<std::thread> Threads(Workers);
  for (std::thread &Thread : Threads)
    Thread = attached([&] {
      for (uint64_t I = 1; I <= Rounds; ++I) {
        Handle<Pair> Made(newPair(I));
        blocking([&] { Guard.lock(); });
        Made->Left = Head->Left;
        Head->Left = Made.get();
        sp_remember(Made.get());
        sp_remember(Head.get());
        Guard.unlock();
        if (I % 100 == 0)
          sp_collect(I % 500 ? SP_MINOR : SP_FULL);
      }
    });
  for (std::thread &Thread : Threads)
    join(Thread);
  Done = true;
  ASSERT_EQ(write(Pipe[1], &Rounds, 8), 8);
  join(Spinner);
  join(Reader);
  close(Pipe[0]);
  close(Pipe[1]);

  uint64_t Sum = 0;
  for (Pair *P = Head.get(); P; P = P->Left)
    Sum += P->Value;
  EXPECT_EQ(Sum, Workers * Rounds * (Rounds + 1) / 2);
  // After several moves an object may be back where it was, so they are
  // counted.
  EXPECT_GE(stats().objects_moved - MovedBefore, Workers * Rounds);
}

TEST(Threads, CollectionWaitsForAnInhibitRegion) {
  Handle<Pair> Held(newPair(1));
  std::atomic<bool> Asking = false;
  std::thread Collector;
  Pair *Was = Held.get();
  {
    seedpoint::Inhibit Region;
    Collector = attached([&] {
      Asking = true;
      sp_collect(SP_FULL);
    });
    for (int After = 0; After < 10; After += Asking) {
      blocking([] { usleep(1000); });
      sp_safepoint();
    }
    EXPECT_EQ(Held.get(), Was);
  }
  join(Collector);
  EXPECT_NE(Held.get(), Was);
}

TEST(Threads, ComeAndGoWhileOthersCollect) {
  Handle<Pair> Holder(newPair(0));
  for (uint64_t I = 1; I <= 50; ++I) {
    // It exits attached, with a store still in its buffer.
    std::thread Visitor([&] {
      sp_thread_attach();
      Pair *Made = newPair(I);
      Holder->Left = Made;
      sp_remember(Holder.get());
    });
    sp_collect(SP_MINOR);
    join(Visitor);
    sp_collect(SP_MINOR);
    ASSERT_EQ(Holder->Left->Value, I);
  }
}

TEST(Threads, ExceptionEndsABlockingCall) {
  EXPECT_THROW(blocking([] { throw std::bad_alloc(); }), std::bad_alloc);
  EXPECT_EQ(newPair(3)->Value, 3U);
}

TEST(Threads, DetachedThreadPollsAndStoresOutsideTheHeap) {
  uint64_t Before = stats().pause_total_ns;
  std::thread([] {
    void *Local = nullptr;
    sp_safepoint();
    sp_barrier_range(static_cast<void *>(&Local), sizeof Local);
  }).join();
  EXPECT_EQ(stats().pause_total_ns, Before);
}

} // namespace
