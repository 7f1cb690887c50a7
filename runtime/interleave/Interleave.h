// SEEDPOINT_INTERLEAVE: one thread runs at a time, and the schedule says which.
// This is what a run and a collector need of it. Turns.h says how it works.
#ifndef SEEDPOINT_INTERLEAVE_INTERLEAVE_H
#define SEEDPOINT_INTERLEAVE_INTERLEAVE_H

#include "base/RuntimeDepth.h"
#include "schedule/Schedule.h"

namespace seedpoint::interleave {

/// Called on a thread of the runtime's own, and must end the process. The
/// threads that wait for each other come first.
using DeadlockHandler = void (*)(const protocol::StuckThread *Threads,
                                 size_t Count);

/// Call as a run begins, if its settings ask for it. Nothing changes until the
/// program starts a thread.
void start(DeadlockHandler OnDeadlock);

/// False once something other than the schedule has ordered the threads.
bool isExact();

/// Whether the calling thread must call offerTurn before it counts its next
/// safepoint.
inline bool isSwitchDue() {
  const schedule::Thread *Self = schedule::Current;
  return Self ? Self->isSwitchDue() : schedule::settings().Interleave;
}

/// Other threads may run, and collect, before this returns. Caller is the
/// program's frame.
void offerTurn(const Frame &Caller);

/// Keeps the other threads where they are however long this one takes, as
/// it may to report a failure.
class HoldOthers {
public:
  HoldOthers();
  HoldOthers(const HoldOthers &) = delete;
  HoldOthers &operator=(const HoldOthers &) = delete;
  ~HoldOthers();
};

} // namespace seedpoint::interleave

#endif
