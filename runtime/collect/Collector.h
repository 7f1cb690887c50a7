// Runs one collection, with all that goes around it: detectors, the policy,
// statistics and the schedule's record.
#ifndef SEEDPOINT_COLLECT_COLLECTOR_H
#define SEEDPOINT_COLLECT_COLLECTOR_H

#include "collect/Outcome.h"
#include "schedule/Schedule.h"
#include "threads/Handshake.h"

#include <seedpoint/gc.h>

namespace seedpoint {

using schedule::Cause;
using schedule::Kind;

/// Guarded by HeapLock. The counts of bytes in use are not kept here.
inline sp_stats Statistics = {};

/// A thread's turn to collect. Inside it, safepoints do nothing.
class CollectionTurn {
public:
  CollectionTurn(Thread &Self, const Frame &Caller);

  // Call at most one of these. The world then stays stopped until the turn
  // ends.

  /// For the schedule or the program. All that it collects, it moves.
  void collect(Kind What, Cause Why);
  /// Scheduled is what the schedule chose for this same safepoint, if anything.
  /// Blocks is the size of the allocation that is waiting.
  void collectForPressure(Kind Scheduled, size_t Blocks);
  /// The last try before the heap is found to be exhausted.
  void collectTightly();

private:
  template <class Function> void run(Function Collect);
  void announce(Kind What, Cause Why);
  void runMoving(Kind What, Cause Why);
  void runForPressure(Kind Scheduled, size_t Blocks);
  void end(Kind What, Cause Why, const Outcome &Done);

  KeepErrno Kept;
  WorldTurn Turn;
  const Frame &Caller;
  uint64_t StartedAt = 0;
};

/// A poll's work: lets another thread collect, then does what was scheduled.
void answerSafepoint(Thread &Self, Kind Scheduled, const Frame &Caller);

inline Kind countSafepoint(const Frame &Caller, size_t Bytes) {
  RuntimeScope Scope("a safepoint");
  return schedule::safepoint(Caller, Bytes);
}

} // namespace seedpoint

#endif
