// When allocation pressure collects, and how. It reads counts of bytes only, so
// a run makes the same choices on any machine and under any detector. Callers
// hold HeapLock.
#ifndef SEEDPOINT_COLLECT_POLICY_H
#define SEEDPOINT_COLLECT_POLICY_H

#include "collect/Minor.h"

#include <stddef.h>

namespace seedpoint {

class Pacer {
public:
  /// Sizes in bytes, or zero to let the collector choose.
  void start(uint64_t HeapLimit, uint64_t Nursery);

  /// The bytes that may be allocated before pressure collects.
  uint64_t budget() const;
  /// Starts the next budget from here.
  void restartBudget();
  /// Leaves some bytes, just charged, out of the budget.
  void forgive(uint64_t Bytes) { ChargedAtPressure += Bytes; }
  uint64_t nurseryBytes() const { return Nursery; }
  /// How many budgets have been started.
  uint64_t period() const { return Period; }

  bool fitsLimit(size_t MoreBlocks);
  uint64_t limitBytes();

  enum class Choice { Minor, InPlace, Full };
  /// What pressure does, before an allocation that needs so many blocks.
  Choice choose(size_t Blocks);
  /// Whether new objects are born old, which spares promotion in place even its
  /// barriers. It holds only while nothing is young, so that a store into a new
  /// object still needs none.
  bool bornOld() const { return BornOld; }
  Promotion promotion() const { return Rule; }
  /// Whether pins have stranded so many blocks that a minor would not do.
  bool needsFull() const;

  /// Call for each collection that a schedule chose, pressure or not.
  void noteScheduled() { Scheduled = true; }
  void afterMinor(const Outcome &Done, bool ByPressure);
  void afterFull(const Outcome &Done, bool ByProgram);
  /// Call last. A schedule needs young objects to move.
  void afterCollection(bool UnderSchedule);
  /// How many free blocks will be needed before the next full collection.
  size_t blocksWanted() const;

private:
  void resize(uint64_t Bytes);
  void adapt(const Outcome &Done);

  uint64_t Limit = 0;
  uint64_t Nursery = 0;
  bool FixedNursery = false;
  /// The heap's size, nursery included, at which it is all collected.
  uint64_t Target = 0;

  uint64_t Period = 0;
  uint64_t ChargedAtPressure = 0, ChargedAtFull = 0;
  /// Whether another cause has collected in this period, and so hidden how much
  /// would have survived.
  bool Disturbed = false;
  /// Whether a schedule has.
  bool Scheduled = false;

  uint64_t LastCopied = 0;
  uint64_t PinnedBlocks = 0;
  unsigned HighSurvivals = 0, LowSurvivals = 0;
  bool InPlace = false, BornOld = false;
  Promotion Rule = Promotion::Aged;
};

inline Pacer ThePacer;

} // namespace seedpoint

#endif
