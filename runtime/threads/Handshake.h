// Stopping the world. Handshake.cpp says why it is correct.
#ifndef SEEDPOINT_THREADS_HANDSHAKE_H
#define SEEDPOINT_THREADS_HANDSHAKE_H

#include "threads/Thread.h"

namespace seedpoint {

/// Lets collections run until resumeThread. Top must not return meanwhile.
void suspendThread(MutatorThread &Self, const Frame &Top);
void resumeThread(MutatorThread &Self);

inline bool isAskedToStop() {
  return __atomic_load_n(&sp_mutator_v1.poll, __ATOMIC_RELAXED) & PollToStop;
}

/// Lists a suspended thread, or takes one off the list.
void enlistThread(MutatorThread &Self);
void delistThread(MutatorThread &Self);

/// In the child of a fork, where no other thread exists.
void resetHandshake();

/// The right to stop the world, which threads get in the order that they ask.
/// Others may collect while this one waits, so it is a point that may collect.
class WorldTurn {
public:
  /// Self is null on a thread that is not attached, or is already suspended.
  WorldTurn(MutatorThread *Self, const Frame &Top);
  WorldTurn(const WorldTurn &) = delete;
  WorldTurn &operator=(const WorldTurn &) = delete;
  ~WorldTurn();

  /// Returns with every thread stopped, every buffer sealed and flushed, and
  /// HeapLock held. All that lasts until the turn ends.
  void stopWorld();

private:
  MutatorThread *Self;
  bool WorldStopped = false;
};

} // namespace seedpoint

#endif
