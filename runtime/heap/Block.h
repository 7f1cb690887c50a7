// The heap is one range of addresses, cut into blocks of 32 KiB. A generation
// is a state of a block, not a place, so a block grows old without a copy. An
// object that no block can hold is large: it has a run of blocks to itself.
//
// The queries here take no lock and are async-signal-safe, but for findObject.
#ifndef SEEDPOINT_HEAP_BLOCK_H
#define SEEDPOINT_HEAP_BLOCK_H

#include "heap/Object.h"
#include "os/Memory.h"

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
  Young = SP_BLOCK_YOUNG,
  Aged = 4, ///< Young, and its objects have survived a collection.
  Large = 8,
  Condemned = 16, ///< The running minor collection is emptying it.
  Promoted = 32,  ///< It is condemned, and its survivors grow old.
};

/// One bit for each word of a block.
struct WordMap {
  uint64_t Bits[BlockWords / 64];

  /// Gives the address of each word whose bit is set.
  template <class Function>
  void forEachWord(uintptr_t Start, Function Visit) const {
    for (uint64_t Word : Bits) {
      forEachBit(Word, [&](size_t I) { Visit(Start + I * WordBytes); });
      Start += 64 * WordBytes;
    }
  }
};
WordMap *takeWordMap();
void releaseWordMap(WordMap *&Map);

struct Liveness;

struct alignas(64) Block {
  /// Bytes in use. A block that a thread is filling has it set when sealed.
  uint32_t Used;
  /// Starts has a bit for each cell that begins below this offset.
  uint32_t Indexed;
  WordMap *Starts;
  /// Words that may have been given a young reference. See RememberedSet.h.
  WordMap *Remembered;
  /// Remembered, while a minor collection works through it.
  WordMap *Scanning;
  /// While a full collection runs.
  Liveness *Live;
  /// In each block of a large object.
  uintptr_t LargeObject;
  /// In the first block of a run.
  uint32_t Count;
  /// It grew old, untraced, since the last full collection.
  bool Untraced;
  /// While a collection runs.
  bool HasPins;
  /// What a full collection has found alive here, and whether any of it needs
  /// more than word alignment.
  uint16_t LiveObjects, LiveWords;
  bool LiveAligned;
  /// Its part of BytesSpared.
  uint16_t Spared;
};
static_assert(sizeof(Block) == 64);

struct HeapSpace {
  uintptr_t Base = 0;
  /// Bytes from Base that have ever been open. It only grows.
  size_t Extent = 0;
  /// The most that Extent can be: a power of two.
  size_t Span = 0;
  uint8_t *States = nullptr;
  uintptr_t StateMask = 0;
  Block *Blocks = nullptr;
  AddressRange Range;
};
inline HeapSpace Space;

/// Finds addresses for a heap of up to Span bytes, or as many as there are.
void claimSpace(size_t Span);
/// Opens whole chunks, at an offset from the base. Those past the first
/// SmallChunks get huge pages, so a short run pays only for what it touches.
bool openChunks(size_t Offset, size_t Bytes, size_t SmallChunks);

inline bool inHeap(uintptr_t Address) {
  return Address - Space.Base <
         __atomic_load_n(&Space.Extent, __ATOMIC_RELAXED);
}

/// Safe for any word, but an address outside the heap aliases some block.
inline uint8_t &stateByte(uintptr_t Address) {
  return Space.States[Address >> SP_BLOCK_SHIFT & Space.StateMask];
}
inline uint8_t stateOf(uintptr_t Address) {
  return inHeap(Address) ? stateByte(Address) : 0;
}
inline bool isYoung(uintptr_t Address) { return stateOf(Address) & Young; }
inline bool isOld(uintptr_t Address) { return stateOf(Address) & Old; }

inline Block &blockOf(uintptr_t Address) {
  return Space.Blocks[(Address - Space.Base) >> SP_BLOCK_SHIFT];
}
inline uintptr_t startOf(const Block &B) {
  return Space.Base + (size_t(&B - Space.Blocks) << SP_BLOCK_SHIFT);
}
inline size_t wordIndex(uintptr_t Address) {
  return Address % BlockBytes / WordBytes;
}

/// Sets the state of every block in First's run.
inline void setState(const Block &First, uint8_t State) {
  for (size_t I = 0; I < First.Count; ++I)
    stateByte(startOf(First) + I * BlockBytes) = State;
}

/// The object that Address points into or just past, or zero. It indexes the
/// block as far as Address, so the caller holds HeapLock, as the collector
/// does.
uintptr_t findObject(uintptr_t Address);

/// Call when a block's cells have changed.
void forgetStarts(Block &B);

/// Calls Visit(uintptr_t Object) for each object of a sealed run, dead or not.
template <class Function>
void forEachObjectIn(const Block &B, Function &&Visit) {
  if (B.LargeObject)
    return (void)Visit(B.LargeObject);
  for (uintptr_t At = startOf(B), End = At + B.Used; At < End;) {
    Cell Here = cellAt(At);
    if (Here.Object)
      Visit(Here.Object);
    At = Here.End;
  }
}

} // namespace seedpoint

#endif
