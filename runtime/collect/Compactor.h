// Collects the whole heap in one pause, and moves objects: it marks, frees,
// plans, updates the slots, moves, and then sweeps the blocks that stayed.
#ifndef SEEDPOINT_COLLECT_COMPACTOR_H
#define SEEDPOINT_COLLECT_COMPACTOR_H

#include "collect/CollectionResult.h"
#include "collect/Marker.h"
#include "collect/Relocation.h"
#include "inspect/Timeline.h"

namespace seedpoint {

/// Which blocks are emptied. Pinned and large objects always stay.
enum class Compaction {
  Sparse, ///< Those where it pays.
  Tight,  ///< All that have any room, for when the heap is at its limit.
  All
};

class Compactor {
public:
  constexpr Compactor(Heap &H, RootSet &Roots, Marker &Marks,
                      inspect::PhaseLog &Phases)
      : H(H), Roots(Roots), Marks(Marks), Phases(Phases), Moves(H) {}

  /// Every object is old and live afterwards. The number of helpers changes
  /// nothing but the time. See Relocation.h for the spare blocks.
  CollectionResult collect(Compaction Rule, size_t Helpers, size_t SpareBlocks);

private:
  void releaseDeadBlocks();
  bool isWorthMoving(Compaction Rule) const;
  void plan(Compaction Rule);
  void updateRoots(const Vector<Ref> &WithOutsideSlots);
  void markWhatIsLeft();

  Heap &H;
  RootSet &Roots;
  Marker &Marks;
  inspect::PhaseLog &Phases;
  Relocation Moves;
  /// The runs that had anything live.
  Vector<Block *> Survivors;
  CollectionResult Result;
};

} // namespace seedpoint

#endif
