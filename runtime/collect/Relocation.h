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
    Liveness *L = livenessOf(Address);
    if (!L)
      return Address;
    const Card &C = L->cardOf(Address - 1);
    uint64_t Bit = bit(wordIndex(Address - 1));
    if (!C.To || !(C.Marks & Bit))
      return Address;
    size_t Before = countBits(C.Marks & (Bit - 1));
    uintptr_t Word =
        C.To & Split ? findSplit(*L, C.To, Before) : C.To + Before * WordBytes;
    return Word + (Address - 1) % WordBytes + 1;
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
  size_t segmentEnd(const Block &B, size_t Index) const;

  /// Card::To is an address if the card lies within one segment. If not, it has
  /// this bit, below the segment and rank of the card's first live word.
  static constexpr uintptr_t Split = 1;
  void directCards(const Block &B) const;
  uintptr_t findSplit(const Liveness &L, uintptr_t To, size_t Before) const;

  Vector<Segment> Segments;
  /// Planned blocks that can be refilled, and how many have been.
  Vector<Block *> Emptied;
  size_t Refilled = 0;
};

} // namespace seedpoint

#endif
