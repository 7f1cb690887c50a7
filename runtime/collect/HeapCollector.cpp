#include "collect/HeapCollector.h"

#include "base/Random.h"

namespace seedpoint {
namespace {

/// The blocks that any pause sweeps, and one that wants to start marking.
constexpr size_t UsualSweep = 32, UrgentSweep = 512;
/// The most free blocks that one pause gives back to the system.
constexpr size_t MostReturned = 16 * ChunkBlocks;

Promotion promotionFor(Kind What) {
  if (What == Kind::Minor)
    return Promotion::Aged;
  return What == Kind::Keep ? Promotion::None : Promotion::All;
}

} // namespace

CollectionPlan HeapCollector::planRequested(Kind What, Cause Why) {
  bool CanCopy = Pace.canCopy() && Copies.prepare();
  return {CanCopy && !Pace.isStrandedByPins() ? What : Kind::Full, Why,
          Compaction::All, CanCopy};
}

CollectionPlan HeapCollector::planForPressure(Kind Scheduled,
                                              uint64_t PendingBytes) {
  bool Compact = Pace.isFragmented();
  CollectionPlan Plan = {Kind::Full, Cause::Pressure, Compaction::Sparse};
  if (Scheduled != Kind::None) {
    Compact |= Pace.isOldSpaceDue(PendingBytes);
    Plan = planRequested(Compact ? Kind::Full : Scheduled, Cause::Pressure);
  } else if (!Compact && Pace.canCopy() && Copies.prepare()) {
    Plan.What = Kind::Minor;
  }
  Plan.PendingBytes = PendingBytes;
  Plan.EndsPeriod = true;
  return Plan;
}

CollectionResult HeapCollector::runMinor(Promotion Rule, bool ByPressure) {
  Phases.begin("copy young objects");
  CollectionResult Done = Copies.collect(Rule);
  Pace.afterMinor(Done, ByPressure);
  return Done;
}

/// Returns whether marking has ended.
bool HeapCollector::runSlice(uint64_t Work) {
  Phases.begin("mark");
  if (!Marks.advance(Work))
    return false;
  Phases.begin("sweep");
  Statistics.bytes_live = H.reclaimUnmarked();
  // A stale pointer should meet poison as early as it can.
  H.sweepSome(H.ReusesHoles ? UsualSweep : SIZE_MAX);
  Pace.afterMarking(Marks.bytesTraced(), Marks.bytesRevived(),
                    Marks.workDone());
  return true;
}

CollectionResult HeapCollector::runForPressure(uint64_t PendingBytes) {
  Phases.begin("sweep");
  if (H.isMarking() || !Pace.isOldSpaceDue(PendingBytes))
    H.sweepSome(UsualSweep);
  else if (H.sweepSome(Pace.isMarkingUrgent()
                           ? SIZE_MAX
                           : UrgentSweep + PendingBytes / BlockBytes))
    Marks.begin();
  CollectionResult Done = runMinor(Pace.promotion(), /*ByPressure=*/true);
  if (H.isMarking() && runSlice(Pace.sliceWork(PendingBytes))) {
    Done.WholeHeap = true;
    Statistics.bytes_live += Done.SurvivorBytes * !H.YoungBlocks.empty();
  }
  return Done;
}

/// A schedule keeps marking under way in tiny slices, so that any safepoint may
/// find it in any state. Their sizes follow from their count alone, so a list
/// of the same collections replays them.
CollectionResult HeapCollector::runScheduledMinor(const CollectionPlan &Plan) {
  constexpr uint64_t LargestPayment = 64, BeginCost = 16;
  SliceCredit += 1 + splitmix64(++ScheduledSlices) % LargestPayment;
  if (SliceCredit > 0 && !H.isMarking() && !H.OldBlocks.empty()) {
    H.sweepSome(SIZE_MAX);
    Marks.begin();
    SliceCredit -=
        BeginCost * H.OldBlocks.size() + H.Hashes.size() + H.Finalizers.size();
  }
  CollectionResult Done =
      runMinor(promotionFor(Plan.What), Plan.Why == Cause::Pressure);
  if (SliceCredit > 0 && H.isMarking()) {
    uint64_t Before = Marks.workDone();
    runSlice(SliceCredit);
    SliceCredit -= Marks.workDone() - Before;
  }
  if (SliceCredit > 0)
    SliceCredit = 0;
  return Done;
}

CollectionResult HeapCollector::runFull(const CollectionPlan &Plan) {
  // Compaction needs no barriers, so alone it would hide a missing one.
  bool FreedYoung = Plan.Why != Cause::Explicit && Plan.CanCopy &&
                    runMinor(Promotion::All, /*ByPressure=*/false).Freed;
  // The heap is at its fullest, so free blocks make way for the plan's tables.
  if (Plan.Rule != Compaction::All && Pace.isFragmented())
    H.Supply.trim(Pace.spareBlocks());
  CollectionResult Done =
      Compacts.collect(Plan.Rule, Pace.helpers(), Pace.spareBlocks());
  Done.Freed |= FreedYoung;
  Statistics.bytes_live = Marks.bytesTraced();
  Pace.afterCompaction(Marks.bytesTraced(), Marks.bytesRevived(),
                       Marks.workDone(), Plan.Why == Cause::Explicit);
  return Done;
}

void HeapCollector::releaseMemory(const CollectionPlan &Plan) {
  Phases.begin("release memory");
  H.Supply.finishReleases();
  size_t Keep = Pace.blocksWanted(), Idle = H.Supply.idleBlocks();
  // A program that asks for a full collection is often about to idle.
  if (Plan.What == Kind::Full && Plan.Why == Cause::Explicit)
    Keep = least(Keep, 2 * ChunkBlocks);
  else if (Plan.What != Kind::Full && Idle > MostReturned &&
           Pace.fitsLimit(Idle * BlockBytes))
    Keep = greatest(Keep, Idle - MostReturned);
  H.Supply.trim(Keep);
  H.Maps.trim();
}

CollectionResult HeapCollector::run(CollectionPlan &Plan) {
  bool Requested = Plan.Rule == Compaction::All;
  if (Requested && Plan.Why != Cause::Explicit)
    Pace.noteScheduled();
  H.Supply.DelayReuse = Plan.Why != Cause::Pressure;

  CollectionResult Done;
  // The newest objects must move and may die, even if they were born old.
  if (Plan.What == Kind::Full || (Requested && Pace.bornOld()))
    Done = runFull(Plan);
  else if (!Requested)
    Done = runForPressure(Plan.PendingBytes);
  else if (Plan.Why == Cause::Explicit)
    Done = runMinor(promotionFor(Plan.What), /*ByPressure=*/false);
  else
    Done = runScheduledMinor(Plan);

  if (Plan.EndsPeriod)
    Pace.startPeriod();
  releaseMemory(Plan);
  if (!Requested && Done.WholeHeap)
    Plan.What = Kind::Full;
  ++(Plan.What == Kind::Full ? Statistics.full_collections
                             : Statistics.minor_collections);
  Statistics.objects_moved += Done.ObjectsMoved;

#ifndef NDEBUG
  // A check reads every block, so a large heap has fewer.
  if (Done.WholeHeap || !CollectionsUntilCheck--) {
    H.checkInvariants();
    CollectionsUntilCheck = H.OldBlocks.size() + H.objectTableBytes() / 256;
  }
#endif
  return Done;
}

} // namespace seedpoint
