// Stopping the world. Handshake.cpp says why it is correct.
#ifndef SEEDPOINT_THREADS_HANDSHAKE_H
#define SEEDPOINT_THREADS_HANDSHAKE_H

#include "base/Cancellation.h"
#include "threads/Latecomers.h"
#include "threads/RuntimeScope.h"

namespace seedpoint {

inline bool isAskedToStop() {
  return __atomic_load_n(&sp_mutator_v1.poll, __ATOMIC_RELAXED) & PollToStop;
}

/// At a safepoint: lets the collection that is wanted run, and waits for it.
void park(Thread &Self, const Frame &Top);
/// At a safepoint of an interleaved run: lets other threads run and collect.
void parkForTurn(Thread &Self, const Frame &Top);

/// For a thread that has become Running and then seen a StopRequest. Outside is
/// the state that it came from, or Running if it is between two states.
void waitOnReturn(Thread &Self, StateWord Outside);

/// Sleeps for as long as others need to finish with a lock of the C library.
void sleepForRespite();

/// Tells a collector that is waiting for threads to look again.
void wakeCollector();

/// Returns when no stop is wanted. The caller holds ThreadLock.
void waitWhileStopped();

/// The requests that every thread has. The caller holds ThreadLock.
uint32_t initialRequests();

/// In the child of a fork, where no other thread exists.
void resetHandshake();

/// The right to stop the world. Others may collect while this one waits for it,
/// so it is a point that may collect. Signals are blocked until it ends.
class WorldTurn {
public:
  /// Self is Running, or null if the calling thread is outside or not attached.
  WorldTurn(Thread *Self, const Frame &Top);
  WorldTurn(const WorldTurn &) = delete;
  WorldTurn &operator=(const WorldTurn &) = delete;
  ~WorldTurn();

  /// Calls Work with every thread stopped, every buffer sealed and flushed, and
  /// the heap's mutex held. All that lasts until the turn ends. Work runs on a
  /// stack of its own, since little may be left of the thread's. Call it at
  /// most once. False if it gave up on a signal handler, and did nothing.
  template <class Function>
  bool stopWorldFor(Function Work, Patience Wait = Patience::Endless) {
    return stopWorldFor([](void *Own) { (*static_cast<Function *>(Own))(); },
                        &Work, Wait);
  }

private:
  bool stopWorldFor(void (*Work)(void *), void *Argument, Patience Wait);

  /// Comes first, so that nothing has been changed if the stack overflows.
  struct Probe {
    Probe() { probeStack(); }
  } Probed;
  BlockSignals Blocked;
  DeferCancellation Deferred;
  Thread *Self;
  const Frame &Top;
  bool AskedToStop = false, WorldStopped = false;
};

} // namespace seedpoint

#endif
