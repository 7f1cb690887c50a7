// When allocation pressure collects, and how. It reads counts of bytes only, so
// a run makes the same choices on any machine and under any detector. Callers
// hold the heap's mutex.
#ifndef SEEDPOINT_COLLECT_PACER_H
#define SEEDPOINT_COLLECT_PACER_H

#include "collect/Copier.h"
#include "collect/DescriptorGauge.h"

namespace seedpoint {

inline constexpr uint64_t MiB = uint64_t(1) << 20;

/// Zero leaves a size to the collector.
struct HeapSizes {
  uint64_t Limit = 0;
  uint64_t Nursery = 0;
  /// How far the heap may outgrow its live objects, in percent.
  uint64_t Headroom = 0;
  /// The marking that one slice does, for each MiB that grows old. See
  /// Marker::advance.
  uint64_t SliceWork = 150'000;
  /// The most threads that share a compaction.
  uint64_t Threads = 0;
  /// A smaller heap would not repay starting them.
  uint64_t SmallestShared = 32 << 20;
};

class Pacer {
public:
  constexpr explicit Pacer(Heap &H) : H(H) {}
  void start(const HeapSizes &Chosen);
  /// Changes the sizes at any time after that.
  void resize(const HeapSizes &Chosen);

  //--- The budget: a period ends when pressure collects ---------------------

  /// The bytes that may be allocated before pressure collects.
  uint64_t budget() const;
  void startPeriod();
  /// How many periods have been started.
  uint64_t period() const { return Period; }
  /// Call when one has been charged so many bytes.
  void noteLargeObject(uint64_t Bytes);
  /// Counts stores that took the barrier's slow path, and says whether they
  /// should end the period. A program that stopped allocating would otherwise
  /// pay for each for ever, as nothing would grow old or finish marking.
  bool chargeStores(uint64_t Count);
  /// Counts an object that was given a finalizer, and says whether that has
  /// spent the budget.
  bool noteFinalizer();
  /// A finalizer has destroyed a coroutine whose frame was a root.
  void noteRootFinalized() { ++RootsFinalized; }
  void noteFinalizerRemoved() { NewFinalizers -= NewFinalizers > 0; }
  /// Memory outside the heap that objects own has grown or shrunk.
  void addExternal(int64_t Bytes);

  bool fitsLimit(uint64_t MoreBytes);
  uint64_t limitBytes();
  /// How many free blocks are worth keeping for the heap to grow into.
  size_t blocksWanted() const;
  /// How many should have their pages when this period ends, so that its
  /// survivors meet no page fault in the pause.
  size_t blocksForSurvivors() const { return SurvivorBlocks; }

  //--- Choices --------------------------------------------------------------

  /// Whether the limit leaves room to copy every young object.
  bool canCopy();
  Promotion promotion() const { return Rule; }
  /// Whether new objects are born old, which spares them a copy. It holds only
  /// while nothing is young, so that a store into a new object still needs no
  /// barrier.
  bool bornOld() const { return BornOld; }
  /// Whether threads should fill even the small holes, slow as that is, sooner
  /// than take another block.
  bool fillsSmallHoles() const {
    return BornOld && (PinLease || Cramped) && isNearTarget();
  }
  /// For when the only room left is in old blocks.
  void allowBornOld() { BornOld = H.ReusesHoles && H.YoungBlocks.empty(); }

  // Pending is the size of the allocation that is waiting.

  /// Whether the old objects should be collected.
  bool isOldSpaceDue(uint64_t Pending) const;
  /// Whether marking must start in this pause, however much is unswept.
  bool isMarkingUrgent() const {
    return Descriptors.need() >= DescriptorGauge::Slice;
  }
  /// The work for the slice of marking in this pause.
  uint64_t sliceWork(uint64_t Pending) const;
  /// Whether so much lies in holes that a pause for compaction is worth it.
  bool isFragmented() const;
  /// The threads that may help a compaction. It alone depends on the machine,
  /// and changes nothing but the time.
  size_t helpers() const;
  /// See Relocation.h.
  size_t spareBlocks();
  /// Whether pins have stranded so many blocks that a minor would not do.
  bool isStrandedByPins() const;

  //--- What collections found -----------------------------------------------

  /// Call for each collection that a schedule chose, pressure or not.
  void noteScheduled() { Scheduled = true; }
  void afterMinor(const CollectionResult &Done, bool ByPressure);
  /// Traced leaves out what was promoted while marking was under way. Revived
  /// is the part of it that only awaits finalizers.
  void afterMarking(uint64_t TracedBytes, uint64_t Revived, uint64_t Work);
  void afterCompaction(uint64_t LiveBytes, uint64_t Revived, uint64_t Work,
                       bool ByProgram);

private:
  static constexpr uint64_t SmallestNursery = 2 * MiB;
  /// The longest period while marking is under way.
  static constexpr uint64_t SlicePeriod = MiB;
  static uint64_t excess(uint64_t Value, uint64_t Bound) {
    return Value - least(Value, Bound);
  }

  uint64_t targetFor(uint64_t LiveBytes) const;
  uint64_t ceiling() const {
    return Limit ? least(Target, excess(Limit, H.bitmapSurcharge())) : Target;
  }
  uint64_t headroom() const { return ceiling() - least(ceiling(), Live); }
  uint64_t oldBytes() const;
  uint64_t unfitHoleBytes() const;
  bool isNearTarget() const;
  bool leavesNursery() const;
  bool isMarkingShort() const;
  uint64_t expectedSlices() const {
    return isMarkingShort() ? 1 : MarkingWork / SliceWork + 1;
  }
  uint64_t markingLead() const;
  uint64_t ownersPerMarking() const;
  bool areFinalizersDue() const {
    return (NewFinalizers >= FinalizersAllowed || Descriptors.need()) &&
           !FixedNursery;
  }
  void sizeNursery();
  uint64_t affordableNursery() const;
  void expectSurvivors();
  void adapt(const CollectionResult &Done);
  void adaptToPins(const CollectionResult &Done);

  Heap &H;
  uint64_t Limit = 0, FixedNursery = 0, HeadroomPercent = 0, SliceWork = 0;
  uint64_t Threads = 0, SmallestShared = 0;
  /// The size that survival calls for, and the one that there is room for.
  uint64_t Wanted = 0, Nursery = 0;

  uint64_t Period = 0, SlackUntilPeriod = 0;
  uint64_t ChargedAtPressure = 0, OldAtPressure = 0, TablesAtPressure = 0;
  uint64_t Stores = 0;
  uint64_t NewFinalizers = 0, FinalizersAllowed = 0;
  DescriptorGauge Descriptors;
  /// What the last minor collection read without finding a young object.
  uint64_t IdleRoots = 0;
  /// Whether this period hides how much of a nursery would have survived.
  bool Disturbed = false;
  /// Whether a schedule has collected in it.
  bool Scheduled = false;
  /// Whether marking was under way when it began.
  bool BeganMarking = false;
  uint64_t GrownWhileMarking = 0;

  // These are from when the old objects were last collected.
  uint64_t Live = 0, MarkingWork = 0, ChargedAtMarking = 0;
  size_t OldFinalizers = 0;
  /// Since the last marking, and between the last two.
  uint64_t RootsFinalized = 0, RootsFinalizedBefore = 0;
  /// The size that the heap, nursery included, should stay within.
  uint64_t Target = 0;
  /// The highest target of late, and the allocation at which it is forgotten.
  uint64_t RecentTarget = 0, RecentUntil = 0;
  /// How far minor collections have lately passed the target, while they held
  /// both the objects and their copies.
  uint64_t Overshoot = 0;
  /// The room that the last compaction could not free.
  uint64_t Stranded = 0;
  /// The part of that which is in holes.
  uint64_t StrandedHoles = 0;
  /// What the old blocks took when they were last collected.
  uint64_t OldBlocksAtMarking = 0;
  bool Fragmented = false;
  /// Whether that compaction left the heap at its limit with its room in holes,
  /// as pins in every block do. Objects are then born old, to fill them.
  bool Cramped = false;

  /// Its size, the least since marking last ended, and this period's growth.
  uint64_t External = 0, LeastExternal = 0, ExternalAdded = 0;

  /// What the last minor collection for pressure copied, and out of how much.
  uint64_t LastCopied = 0, LastYoung = 0;
  /// What it kept young, and the lesser of that and what the one before kept.
  uint64_t LastKept = 0, StayingYoung = 0;
  /// For each new byte of the last nursery: what survived, and what that cost.
  double Survival = 0, SurvivalCost = 0;
  /// Whether nearly all survivors survived again, when that was last seen.
  bool SurvivorsLast = true;
  size_t SurvivorBlocks = 0;
  uint64_t LargestObject = 0;
  uint64_t PinnedBlocks = 0;
  /// The room in blocks that pins made old, less what was promoted since.
  uint64_t UnfilledByPins = 0;
  unsigned HighSurvivals = 0, LowSurvivals = 0, EagerPromotions = 0;
  Promotion Rule = Promotion::Aged;
  /// Objects are born old for a lease of so many bytes. A nursery then shows
  /// whether they still survive.
  uint64_t Lease = 0, LeaseEnd = 0;
  /// The length of the lease, if it is to fill the holes between pins.
  uint64_t PinLease = 0;
  bool BornOld = false;
};

} // namespace seedpoint

#endif
