// What marking learns of one block, for compaction to use.
#ifndef SEEDPOINT_COLLECT_LIVENESS_H
#define SEEDPOINT_COLLECT_LIVENESS_H

#include "heap/Block.h"
#include "platform/Vector.h"

namespace seedpoint {

struct Liveness {
  uint32_t Words;
  uint32_t Objects;
  /// It has a live object that needs more than word alignment.
  bool Aligned;

  /// Compaction's plan, when the block's objects move. See Compact.cpp.
  bool Moves;
  bool Refilled;
  uint32_t SegmentCount;
  size_t FirstSegment;
  /// The live words before each word of Marks.
  uint16_t Before[BlockWords / 64];

  /// Every word of each live object, headers too. Of a large one, its header.
  WordMap Marks;
  /// The words of live objects that refer to the heap.
  WordMap Slots;
};

/// Gives every block in use its Liveness, from the roots. Weak references,
/// ephemerons and tables are settled. Returns the objects whose trace callbacks
/// report slots outside the heap.
const Vector<uintptr_t> &markHeap();
/// Call when no block points at its Liveness any more.
void releaseLiveness();

} // namespace seedpoint

#endif
