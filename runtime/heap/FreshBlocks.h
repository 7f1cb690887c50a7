#ifndef SEEDPOINT_HEAP_FRESHBLOCKS_H
#define SEEDPOINT_HEAP_FRESHBLOCKS_H

#include "heap/Block.h"

namespace seedpoint {

/// The supply of blocks under SEEDPOINT_PROTECT=1. It slides through the heap's
/// addresses and closes what is released, so a stale pointer faults for ever.
///
/// Young and old blocks come from separate chunks, so that dead chunks merge
/// and mappings stay few. A dead chunk gives back its page tables and its part
/// of the block tables, so memory stays flat.
class FreshBlocks {
public:
  /// Zeroed blocks, or null if the system has no more.
  Block *take(size_t Count, bool LongLived);
  /// The blocks are closed by the next flush at the latest.
  void release(const Block &First, size_t Count);
  void flush();

  /// Closes the whole pages in a range. Splitting a mapping adds one, and the
  /// system allows some 65,000; past a budget such pages only read as zero.
  void closePages(uintptr_t Begin, uintptr_t End);

private:
  struct Stream {
    uintptr_t Next, End;
  };

  bool openRun(Stream &Into, size_t Bytes);
  bool isDead(uintptr_t Chunk) const;
  void closeIfDead(uintptr_t Chunk);

  Stream Streams[2] = {};
  size_t Frontier = 0;
  bool Wrapped = false;
  uintptr_t PendingBegin = 0, PendingEnd = 0;
  static constexpr size_t MappingBudget = 24000;
  /// Until the mappings are next counted. Each split may add two.
  size_t SplitsLeft = MappingBudget / 2;
  bool Crowded = false;
};

} // namespace seedpoint

#endif
