#ifndef SEEDPOINT_HEAP_FRESHBLOCKS_H
#define SEEDPOINT_HEAP_FRESHBLOCKS_H

#include "heap/Space.h"

namespace seedpoint {

/// The supply of blocks under SEEDPOINT_PROTECT=1. It slides through the heap's
/// addresses and closes what is released, so a stale pointer faults for ever.
///
/// Young and old blocks come from separate chunks, so that dead chunks merge
/// and mappings stay few. A dead chunk gives back its page tables and its part
/// of the block tables, so memory stays flat. One that dies all at once hands
/// its pages to a later chunk, which spares the system from zeroing new ones.
class FreshBlocks {
public:
  constexpr explicit FreshBlocks(Space &Memory) : Memory(Memory) {}

  /// Null if the system has no more. Long-lived blocks are zeroed.
  Block *take(size_t Count, bool LongLived);
  /// Takes no more young blocks from the present chunk, so that it can die
  /// whole in the collection that is starting.
  void leaveYoungChunk();
  /// The blocks are closed by finishCollection at the latest.
  void release(const Block &First, size_t Count);
  void finishCollection();

  /// Blocks that have pages but are not in use yet.
  size_t resident() const { return SpareCount * ChunkBlocks; }
  /// Gives back such blocks, except for the chunks that Keep of them need.
  void trim(size_t Keep);

  /// Closes the whole pages in a range. Splitting a mapping adds one, and the
  /// system allows some 65,000; past a budget such pages only read as zero.
  void closePages(uintptr_t Begin, uintptr_t End);
  /// Makes the whole pages in a range writable again, and loses their bytes.
  void reopenPages(uintptr_t Begin, uintptr_t End) const;

private:
  struct Stream {
    uintptr_t Next, End;
  };

  /// The start of so many newly opened chunks, or zero.
  uintptr_t openRun(size_t Bytes);
  void redirect(Stream &Into, Stream To);
  void flush();
  bool forgetWhole(uintptr_t Begin, uintptr_t End);
  bool recycle(uintptr_t Chunk);
  bool isDead(uintptr_t Chunk) const;
  bool closeIfDead(uintptr_t Chunk);

  Space &Memory;
  Stream Streams[2] = {};
  size_t Frontier = 0;
  bool Wrapped = false;
  uintptr_t PendingBegin = 0, PendingEnd = 0;
  /// The unused end of the chunk that leaveYoungChunk left, until it dies.
  Stream Abandoned = {};

  /// Enough for the largest nursery that the collector chooses.
  static constexpr size_t MostSpares = 18;
  /// Open chunks that have pages and were never used.
  uintptr_t Spares[MostSpares] = {};
  size_t SpareCount = 0;
  /// The latest young chunks, or zero for those with any page closed.
  uintptr_t Whole[2 * MostSpares] = {};
  size_t YoungChunks = 0;

  static constexpr size_t MappingBudget = 24000;
  /// Until the mappings are next counted. Each split may add two.
  size_t SplitsLeft = MappingBudget / 2;
  bool Crowded = false;
};

} // namespace seedpoint

#endif
