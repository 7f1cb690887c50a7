#ifndef SEEDPOINT_HEAP_FREEBLOCKS_H
#define SEEDPOINT_HEAP_FREEBLOCKS_H

#include "base/Vector.h"
#include "heap/Space.h"

namespace seedpoint {

/// The usual supply of blocks. It gives out the lowest that still have their
/// pages, so the nursery reuses warm memory and the top can be given back.
class FreeBlocks {
public:
  constexpr explicit FreeBlocks(Space &Memory) : Memory(Memory) {}

  /// Null if the system has no more.
  Block *take(size_t Count);
  void release(const Block &First, size_t Count);

  /// Makes sure that Count single blocks can be taken.
  bool prepare(size_t Count);
  /// Gives pages to the free blocks of the lowest chunk that lacks some.
  void fetchChunk();
  /// Gives back the pages of all free blocks but Keep.
  void trim(size_t Keep);
  size_t resident() const { return ResidentCount; }

  void checkInvariants() const;

private:
  size_t total() const { return 64 * Free.size(); }
  size_t findRun(size_t Count);
  bool extend(size_t Count);

  Space &Memory;
  /// Bitmaps. A resident block is free and has pages; any other free one is
  /// zero.
  Vector<uint64_t> Free, Resident;
  size_t FreeCount = 0, ResidentCount = 0;
  /// No free or resident block lies below these.
  size_t LowestFree = 0, LowestResident = 0;
  /// No run of RunCount blocks or more starts below LowestRun.
  size_t RunCount = 0, LowestRun = 0;
};

} // namespace seedpoint

#endif
