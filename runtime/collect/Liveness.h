// What marking learns of one block, for compaction to use.
#ifndef SEEDPOINT_COLLECT_LIVENESS_H
#define SEEDPOINT_COLLECT_LIVENESS_H

#include "base/Vector.h"
#include "heap/Block.h"

namespace seedpoint {

/// All that is known of 64 words, side by side so that one cache miss gets it.
struct Card {
  /// Every word of each live object, headers too. Of a large one, its header.
  uint64_t Marks;
  /// The words of live objects that refer to the heap.
  uint64_t Slots;
  /// Where the marked words go, or zero if they stay. See Relocation.h.
  uintptr_t To;
};

struct Liveness {
  static constexpr size_t CardCount = BlockWords / 64;
  Card Cards[CardCount];

  /// The plan, if the block's objects move.
  size_t FirstSegment;
  uint32_t SegmentCount;
  bool Moves;
  bool Refilled;

  Card &cardOf(uintptr_t Address) { return Cards[wordIndex(Address) / 64]; }

  void mark(size_t First, size_t Count) {
    setBitsIn([&](size_t I) -> uint64_t & { return Cards[I].Marks; }, First,
              Count);
  }
  size_t findMark(size_t From, size_t End, bool Marked) const {
    return findBitIn([&](size_t I) { return Cards[I].Marks; }, From, End,
                     Marked);
  }
};

/// Null outside the heap, and in blocks that were free when marking began.
inline Liveness *livenessOf(uintptr_t Address) {
  return inHeap(Address) ? blockOf(Address).Live : nullptr;
}

/// Gives every block in use its Liveness, from the roots. Weak references,
/// ephemerons and tables are settled. Returns the objects whose trace callbacks
/// report slots outside the heap.
const Vector<uintptr_t> &markHeap();
/// Call when no block points at its Liveness any more.
void releaseLiveness();

} // namespace seedpoint

#endif
