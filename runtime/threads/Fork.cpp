// A fork does not stop the world, since it must not wait for other threads. It
// holds the locks, so no table is half changed and no collection is half done.
// The other threads may be anywhere else. An allocation moves its buffer's top
// last, so their blocks can still be read, but a store may lack its barrier.
//
// The C library then takes malloc's locks, and other libraries theirs. A thread
// may hold one of those while its signal handler or callback waits for ours. So
// a fork that is slow lets go of ours for a moment.
#include "threads/Fork.h"

#include "os/Nudges.h"
#include "os/Process.h"
#include "roots/Registry.h"
#include "schedule/State.h"
#include "threads/Handshake.h"

#include <sys/single_threaded.h>

namespace seedpoint {
namespace {

constexpr long RespiteEveryMicroseconds = 10'000;

/// Held throughout, and guards the mask.
pthread_mutex_t ForkLock = PTHREAD_MUTEX_INITIALIZER;
sigset_t MaskBeforeFork;

void lockAll() {
  pthread_mutex_lock(&ThreadLock);
  pthread_mutex_lock(&TheHeap.Mutex);
  schedule::TheSchedule.Lock.lock();
  pthread_mutex_lock(&TheCode.Mutex);
}

void unlockTables() {
  pthread_mutex_unlock(&TheCode.Mutex);
  schedule::TheSchedule.Lock.unlock();
  pthread_mutex_unlock(&TheHeap.Mutex);
}

void giveRespite() {
  DeferCancellation Deferred;
  unlockTables();
  pthread_mutex_unlock(&ThreadLock);
  sleepForRespite();
  lockAll();
}

void beforeFork() {
  sigset_t Before;
  BlockSignals::block(Before);
  pthread_mutex_lock(&ForkLock);
  MaskBeforeFork = Before;
  lockAll();
  // A debugger makes every fork slow, and would stop at each nudge.
  if (!__libc_single_threaded && !isBeingDebugged())
    startNudges(giveRespite, RespiteEveryMicroseconds);
}

void endFork() {
  sigset_t Before = MaskBeforeFork;
  pthread_mutex_unlock(&ThreadLock);
  pthread_mutex_unlock(&ForkLock);
  BlockSignals::restore(Before);
}

void afterForkInParent() {
  stopNudges(/*InChild=*/false);
  unlockTables();
  endFork();
}

void afterForkInChild() {
  stopNudges(/*InChild=*/true);
  unlockTables();
  forEachThread([](Thread &T) {
    if (&T == ThisThread)
      return watchLife(T);
    if (T.hasEnded())
      return retireEndedThread(T);
    T.MayHaveLostBarrier |= !isOutside(T.state());
    {
      Lock Held(TheHeap.Mutex);
      TheHeap.Remembered.flush(*T.Slots);
    }
    retireThread(T, T.Buffer.Mutator->top);
  });
  resetHandshake();
  endFork();
}

} // namespace

void watchForks() {
  pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
}

} // namespace seedpoint
