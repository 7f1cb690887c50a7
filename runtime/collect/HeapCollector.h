// All that collects one heap. It decides what a collection will do, and does
// it. Stopping the world is its caller's job.
#ifndef SEEDPOINT_COLLECT_HEAPCOLLECTOR_H
#define SEEDPOINT_COLLECT_HEAPCOLLECTOR_H

#include "collect/Compactor.h"
#include "collect/Pacer.h"
#include "inspect/Timeline.h"
#include "schedule/Schedule.h"

#include <seedpoint/gc.h>

namespace seedpoint {

using schedule::Cause;
using schedule::Kind;

/// A collection that has been decided on.
struct CollectionPlan {
  Kind What;
  Cause Why;
  /// Which blocks a full collection empties. It is All for whatever the
  /// schedule or the program asked for.
  Compaction Rule;
  /// Whether there is room for a minor collection.
  bool CanCopy = false;
  /// The size of the allocation that is waiting.
  uint64_t PendingBytes = 0;
  /// Whether it ends the pacer's period.
  bool EndsPeriod = false;
};

/// Callers hold the heap's mutex, and have sealed and flushed every buffer.
class HeapCollector {
public:
  constexpr HeapCollector(Heap &H, RootSet &Roots)
      : H(H), Pace(H), Copies(H, Roots), Marks(H, Roots),
        Compacts(H, Roots, Marks, Phases) {}

  /// For the schedule or the program. All that it collects, it moves.
  CollectionPlan planRequested(Kind What, Cause Why);
  /// Scheduled is what the schedule chose for this same safepoint, if anything.
  CollectionPlan planForPressure(Kind Scheduled, uint64_t PendingBytes);
  /// The last try before the heap is found to be exhausted.
  static CollectionPlan planLastResort() {
    return {Kind::Full, Cause::Pressure, Compaction::Tight};
  }

  /// Plan.What becomes Full if pressure brings marking to its end.
  CollectionResult run(CollectionPlan &Plan);

  Heap &H;
  Pacer Pace;
  /// The counts of bytes in use are not kept here.
  sp_stats Statistics = {};
  inspect::PhaseLog Phases;
  /// Atomic.
  sp_oom_handler OutOfMemoryHandler = nullptr;

private:
  CollectionResult runMinor(Promotion Rule, bool ByPressure);
  CollectionResult runForPressure(uint64_t PendingBytes);
  CollectionResult runScheduledMinor(const CollectionPlan &Plan);
  CollectionResult runFull(const CollectionPlan &Plan);
  bool runSlice(uint64_t Work);
  void releaseMemory(const CollectionPlan &Plan);

  Copier Copies;
  Marker Marks;
  Compactor Compacts;
  /// The marking that scheduled minor collections have paid for and not done.
  int64_t SliceCredit = 0;
  uint64_t ScheduledSlices = 0;
  [[maybe_unused]] size_t CollectionsUntilCheck = 0;
};

} // namespace seedpoint

#endif
