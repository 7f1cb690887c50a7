// A fork does not stop the world, since it must not wait for other threads. It
// holds the locks, so no table is half changed and no collection is half done.
// The other threads may be anywhere else. An allocation moves its buffer's top
// last, so their blocks can still be read, but a store may lack its barrier.
#include "threads/Fork.h"

#include "roots/Registry.h"
#include "schedule/State.h"
#include "threads/Handshake.h"

namespace seedpoint {
namespace {

/// Guarded by the locks.
sigset_t MaskBeforeFork;

void beforeFork() {
  sigset_t Before;
  BlockSignals::block(Before);
  pthread_mutex_lock(&ThreadLock);
  pthread_mutex_lock(&TheHeap.Mutex);
  schedule::TheSchedule.Lock.lock();
  pthread_mutex_lock(&TheCode.Mutex);
  MaskBeforeFork = Before;
}

void unlockTables() {
  pthread_mutex_unlock(&TheCode.Mutex);
  schedule::TheSchedule.Lock.unlock();
  pthread_mutex_unlock(&TheHeap.Mutex);
}

void afterForkInParent() {
  sigset_t Before = MaskBeforeFork;
  unlockTables();
  pthread_mutex_unlock(&ThreadLock);
  BlockSignals::restore(Before);
}

void afterForkInChild() {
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
  pthread_mutex_unlock(&ThreadLock);
  BlockSignals::restore(MaskBeforeFork);
}

} // namespace

void watchForks() {
  pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
}

} // namespace seedpoint
