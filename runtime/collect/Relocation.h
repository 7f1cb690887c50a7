// Where each live object goes in a compaction.
//
// A block's objects keep their order, so an object's new address follows from
// the number of live words before it, which the marks give. Nothing is written
// into the objects. So a block can be refilled as soon as it is emptied, and
// compaction needs one spare block, not room for a second copy. Given more
// spare blocks, it refills each that much later, so threads that move
// neighbours need not wait.
#ifndef SEEDPOINT_COLLECT_RELOCATION_H
#define SEEDPOINT_COLLECT_RELOCATION_H

#include "heap/Heap.h"

namespace seedpoint {

class Relocation {
public:
  constexpr explicit Relocation(Heap &H) : H(H) {}

  /// The plan may take so many free blocks before it refills any.
  void start(size_t Spare) { SpareBlocks = Spare; }
  /// Finds room for a block's marked objects, or says that there is none. Those
  /// with PinnedBit stay. New blocks, and refilled ones, join the old blocks.
  bool plan(Block &B);

  /// Call, in place of plan, for a run that stays where it is.
  void keep(Block &First);
  /// Updates the slots of every planned or kept block, and moves the objects.
  void run(size_t Helpers);

  /// The new address of any pointer into a live object or just past it. Other
  /// words come back as they are.
  uintptr_t forward(uintptr_t Address) const {
    if (!H.contains(Address))
      return Address;
    const Block &B = H.blockOf(Address);
    if (!B.Targets)
      return Address;
    size_t Word = wordIndex(Address - 1);
    uint64_t Marks = B.Marks->Bits[Word / 64], To = B.Targets->Bits[Word / 64];
    if (!(Marks & bit(Word)))
      return Address;
    size_t Before = countBits(Marks & (bit(Word) - 1));
    return (To & Split ? findSplit(To, Before) : To + Before * WordBytes) +
           (Address - 1) % WordBytes + 1;
  }

  /// The blocks that objects were moved to.
  const Vector<Block *> &destinations() const { return Destinations; }
  size_t planBytes() const { return Segments.size() * sizeof(Segment); }
  void clear();

private:
  /// Live words that stay side by side, from the Rank-th of their block on.
  struct Segment {
    uint16_t Rank, Words;
    uint32_t Padding; ///< Bytes of filler before To.
    uintptr_t To;

    size_t endRank() const { return Rank + Words; }
  };

  /// A block to update, and its first segment if it moves.
  struct Step {
    Block *Source;
    size_t FirstSegment;
  };

  void place(size_t Rank, size_t Bytes, size_t Padding, uintptr_t To);
  Region openDestination();
  void recordDestination() const;
  void placeObjects(const Block &B);
  void updateSlots(const Step *First, const Step *End) const;
  void move(const Step &Planned) const;

  /// Each word of a block's Targets covers 64 of its words. It is the new
  /// address of the first live one, if they all lie in one segment. If not, it
  /// has this bit, below that word's segment and rank.
  static constexpr uintptr_t Split = 1;
  void fillTargets(Block &B, size_t FirstSegment) const;
  uintptr_t findSplit(uintptr_t To, size_t Before) const;

  Heap &H;
  Region Next;
  Vector<Segment> Segments;
  Vector<Step> Steps;
  Vector<Block *> Destinations;
  /// Planned blocks that can be refilled, and how many have been used up.
  Vector<Block *> Emptied;
  size_t Refilled = 0, SpareBlocks = 0;
  /// The trimmed bytes of refilled blocks, less those of discarded ones.
  size_t Regained = 0;
};

} // namespace seedpoint

#endif
