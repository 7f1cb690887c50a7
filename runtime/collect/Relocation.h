// Where each live object goes in a full collection.
//
// Objects keep their order, so an object's new address follows from the number
// of live words before it, which the marks give. Nothing is written into the
// objects. So a block can be refilled as soon as it is emptied, and compaction
// needs one spare block, not room for a second copy.
#ifndef SEEDPOINT_COLLECT_RELOCATION_H
#define SEEDPOINT_COLLECT_RELOCATION_H

#include "collect/Liveness.h"
#include "heap/Heap.h"

namespace seedpoint {

class Relocation {
public:
  /// Finds room for a block's live objects, or says that there is none. Those
  /// with StaysBit stay. New blocks, and refilled ones, join OldBlocks.
  bool plan(Block &B);

  /// The new address of any pointer into a live object or just past it. Other
  /// words come back as they are.
  uintptr_t forward(uintptr_t Address) const {
    const Liveness *L = inHeap(Address) ? blockOf(Address).Live : nullptr;
    if (!L || !L->Moves)
      return Address;
    size_t Index = wordIndex(Address - 1);
    uint64_t Marks = L->Marks.Bits[Index / 64];
    if (!(Marks & bit(Index)))
      return Address;
    size_t Rank = L->Before[Index / 64] + countBits(Marks & (bit(Index) - 1));
    const Segment *S = &Segments[L->FirstSegment];
    for (size_t Count = L->SegmentCount; Count > 1; Count -= Count / 2)
      S += S[Count / 2].Rank <= Rank ? Count / 2 : 0;
    return S->To + (Rank - S->Rank) * WordBytes + (Address - 1) % WordBytes + 1;
  }

  /// Call for the planned blocks, in the same order.
  void move(const Block &B) const;
  /// Releases the cells around a moved block's pinned objects.
  void releaseAroundPins(const Block &B) const;
  void clear();

private:
  /// Live words that stay side by side, from the Rank-th of their block on.
  struct Segment {
    uint32_t Rank;
    uint32_t Padding; ///< Bytes of filler before To.
    uintptr_t To;
  };

  void place(Liveness &L, size_t Rank, size_t Padding, uintptr_t To);
  void openDestination();
  size_t segmentEnd(const Liveness &L, size_t Index) const;

  Vector<Segment> Segments;
  /// Planned blocks that can be refilled, and how many have been.
  Vector<Block *> Emptied;
  size_t Refilled = 0;
};

} // namespace seedpoint

#endif
