// The heap is cut into blocks of 32 KiB. A generation is a state of a block,
// not a place, so a block grows old without a copy. An object that no block can
// hold is large: it has a run of blocks to itself.
#ifndef SEEDPOINT_HEAP_BLOCK_H
#define SEEDPOINT_HEAP_BLOCK_H

#include "heap/Object.h"

namespace seedpoint {

inline constexpr size_t BlockBytes = size_t(1) << SP_BLOCK_SHIFT;
inline constexpr size_t BlockWords = BlockBytes / WordBytes;

/// The end of a block stays empty. So a pointer just past an object is in the
/// object's block, and a small object may be cleared or copied by one wide
/// move.
inline constexpr size_t BlockSlack = 32;
inline constexpr size_t BlockCapacity = BlockBytes - BlockSlack;

/// Address space is opened in chunks, each the size of a huge page.
inline constexpr size_t ChunkBlocks = 64;
inline constexpr size_t ChunkBytes = ChunkBlocks * BlockBytes;

/// A block's byte in the barrier's table. It is zero unless the block is in
/// use.
enum BlockState : uint8_t {
  Old = SP_BLOCK_OLD,
  /// The barrier records each store of one of its objects into an old object.
  /// Young blocks always have this, and old ones while marking is under way.
  Watched = SP_BLOCK_YOUNG,
  Young = 4,
  Aged = 8, ///< Young, and its objects have survived a collection.
  Large = 16,
  Condemned = 32, ///< The running minor collection is emptying it.
  Promoted = 64,  ///< It is condemned, and its survivors grow old.
};

inline size_t wordIndex(uintptr_t Address) {
  return Address % BlockBytes / WordBytes;
}

/// One bit for each word of a block.
struct WordMap {
  static constexpr size_t Length = BlockWords / 64;
  uint64_t Bits[Length];

  bool has(uintptr_t Address) const {
    return testBit(Bits, wordIndex(Address));
  }
  void add(uintptr_t Address) { setBit(Bits, wordIndex(Address)); }

  /// Gives the address of each word whose bit is set.
  template <class Function>
  void forEachWord(uintptr_t Start, Function Visit) const {
    for (uint64_t Word : Bits) {
      forEachBit(Word, [&](size_t I) { Visit(Start + I * WordBytes); });
      Start += 64 * WordBytes;
    }
  }
};

/// All zero while the block is free.
struct alignas(64) Block {
  /// Every word of each marked object. Old blocks of small objects have this
  /// map, and it is empty except from the start of marking until their sweep.
  WordMap *Marks;
  /// The first words of some cells, always including the one after each hole.
  WordMap *Starts;
  /// Words that the barrier has recorded. See RememberedSet.h.
  WordMap *Remembered;
  /// During a compaction: the words that refer to the heap and, if the block's
  /// objects move, where each 64 words go. See Relocation.h.
  WordMap *Slots;
  union {
    WordMap *Targets;
    /// While a compaction marks an unswept block: the marks that it had.
    WordMap *EarlierMarks;
  };
  /// In each block of a large object.
  Ref LargeObject;

  // The rest is in the first block of a run, but for Recycled.

  uint32_t Count;
  /// Where the cells of the run's last block end. While a region is open at the
  /// end of the block, it is the capacity.
  uint16_t Used;
  /// Bytes at the end that have no pages, and do not count as in use.
  uint16_t Trimmed;
  /// What is marked. A marked large object counts as one word.
  uint16_t LiveWords, LiveObjects;
  /// Marking has ended, and the unmarked objects here are dead.
  bool Unswept : 1;
  /// It stayed young around its pins, and no hole has been filled since.
  bool Idle : 1;
  /// The same, but its holes will not be listed until the next collection.
  bool Resting : 1;
  /// It had been used before it was taken. Any other block was then zero.
  bool Recycled : 1;
  /// Some remembered word here need not have been given a reference.
  bool HasUntypedStores : 1;
  /// While a collection runs.
  bool HasPins : 1, LiveAligned : 1, Refilled : 1;
  /// A compaction gives back its pages as soon as its objects have left.
  bool Discarded : 1;
  /// Atomic. While a compaction runs: the block will be refilled, and its
  /// objects have yet to leave.
  bool Busy;

  /// The block has a Marks map, or else holds a large object.
  bool isMarked(Ref Object) const {
    return Marks ? Marks->has(Object.address() - WordBytes) : LiveWords != 0;
  }
  /// Whether the last marking to end found this small object dead.
  bool awaitsSweep(Ref Object) const {
    return Unswept && !(EarlierMarks ? EarlierMarks : Marks)
                           ->has(Object.address() - WordBytes);
  }
  void mark(uintptr_t Begin, uintptr_t End) {
    size_t Words = (End - Begin) / WordBytes;
    setBits(Marks->Bits, wordIndex(Begin), Words);
    LiveWords += Words;
  }
};
static_assert(sizeof(Block) == 64);

/// Free bytes within one block, which are filled from the bottom up.
struct Region {
  uintptr_t Top = 0, End = 0;

  size_t room() const { return End - Top; }
};

} // namespace seedpoint

#endif
