// What a stop of the world does about threads that are slow to stop.
//
// A signal handler keeps its thread from stopping, and may be waiting for one
// that has stopped, as when it calls exit and a destructor joins threads. So a
// stop that can be put off gives up on it.
//
// It also gives up if a handler wants to collect, and some thread does not
// stop. That thread may be waiting for a lock that the interrupted code holds.
#ifndef SEEDPOINT_THREADS_LATECOMERS_H
#define SEEDPOINT_THREADS_LATECOMERS_H

#include "threads/Handlers.h"

namespace seedpoint {

/// How long a stop waits for one signal handler.
enum class Patience {
  /// The work can be left out. It does not wait for a handler a second time.
  None,
  /// The work can be put off, at the cost of some memory.
  Brief,
  /// The program asked for the work, and is told if it is left out.
  Long,
  Endless
};

/// Watches one stop. Its caller holds ThreadLock.
class LatecomerWatch {
public:
  explicit LatecomerWatch(Patience Limit) : Limit(Limit) {}

  /// Whether there is no point in beginning.
  bool givesUpAtOnce() const;
  /// Some threads have still not stopped, this long after they were asked to.
  bool givesUp(long Microseconds);

private:
  bool givesUpForHandlerInTurn(long Microseconds);

  Patience Limit;
  Interruption Handler;
  long HandlerSeenAt = 0, LookedAt = 0;
  bool Warned = false;
};

} // namespace seedpoint

#endif
