// Runs one collection of the process's heap, with all that goes around it: the
// stop of the world, the detectors, the pause's time and the schedule's record.
#ifndef SEEDPOINT_COLLECT_COLLECTOR_H
#define SEEDPOINT_COLLECT_COLLECTOR_H

#include "collect/HeapCollector.h"
#include "interleave/Interleave.h"
#include "threads/AllRoots.h"
#include "threads/Handshake.h"

namespace seedpoint {

/// The collector of the process's heap.
inline constinit HeapCollector TheCollector(TheHeap, TheRoots);

/// A thread's turn to collect. Inside it, safepoints do nothing.
class CollectionTurn {
public:
  CollectionTurn(Thread &Self, const Frame &Caller);

  // Call at most one of these. The world then stays stopped until the turn
  // ends.

  /// For the schedule or the program. All that it collects, it moves.
  void collect(Kind What, Cause Why);
  /// Scheduled is what the schedule chose for this same safepoint, if anything.
  /// Bytes is the size of the allocation that is waiting. False if a signal
  /// handler kept the world from stopping.
  bool collectForPressure(Kind Scheduled, size_t Bytes, Patience Wait);
  /// The last try before the heap is found to be exhausted.
  void collectTightly();
  /// Leaves only live objects, and then calls Inspect on the collector's stack.
  void collectAndInspect(void (*Inspect)(void *), void *Argument);

private:
  template <class Function> bool run(Patience Wait, Function MakePlan);
  void runStopped(CollectionPlan Plan, uint64_t StartedAt);

  KeepErrno Kept;
  WorldTurn Turn;
  const Frame &Caller;
};

/// A poll's work: lets another thread collect, then does what was scheduled.
void answerSafepoint(Thread &Self, Kind Scheduled, const Frame &Caller);

/// Answers PollToCollect. See Pacer::chargeStores and Thread::CollectionOwed.
void collectAsAsked(Thread &Self, const Frame &Caller);

/// Lets an interleaved run pass the turn on.
void offerTurn(Thread &Self, const Frame &Caller);

/// Other threads may collect meanwhile.
inline Kind countSafepoint(const Frame &Caller, size_t Bytes) {
  if (interleave::isSwitchDue()) [[unlikely]]
    offerTurn(*ThisThread, Caller);
  RuntimeScope Scope("a safepoint");
  return schedule::safepoint(Caller, Bytes);
}

} // namespace seedpoint

#endif
