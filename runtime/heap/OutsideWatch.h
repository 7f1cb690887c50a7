// Has the write barrier report stores to chosen memory outside the heap.
//
// Every address aliases a byte of the barrier's table. A byte that no heap
// block has reached is free to say "old", and then a store of a young object
// anywhere in its 32 KiB takes the barrier's slow path. That reports the block
// once, and ends its watch.
//
// Only code that the plugin compiled runs a barrier. So once other code may be
// copying references, the watch is given up for good.
#ifndef SEEDPOINT_HEAP_OUTSIDEWATCH_H
#define SEEDPOINT_HEAP_OUTSIDEWATCH_H

#include "heap/Space.h"

namespace seedpoint {

class OutsideWatch {
public:
  /// Names the block of an address, and all that alias it. It is never zero.
  static uint32_t keyOf(const BlockTable &Table, uintptr_t Address) {
    return ((Address - Table.base()) >> SP_BLOCK_SHIFT & Table.stateMask()) + 1;
  }

  /// Any address will do. The caller keeps collections waiting, or is one. It
  /// is async-signal-safe.
  void noteWrite(const BlockTable &Table, uintptr_t Address) {
    if (__atomic_load_n(&LowestKey, __ATOMIC_RELAXED) &&
        __atomic_load_n(&Table.stateByte(Address), __ATOMIC_RELAXED) == Mark)
      report(Table, Address);
  }

  void giveUp() { __atomic_store_n(&GivenUp, true, __ATOMIC_RELAXED); }
  bool isGivenUp() const { return __atomic_load_n(&GivenUp, __ATOMIC_RELAXED); }

  /// The heap is about to grow to this extent, and needs its bytes back.
  void makeRoom(const BlockTable &Table, size_t Extent);

  // The world is stopped for the rest.

  /// False if the block cannot be watched.
  bool watch(const BlockTable &Table, uintptr_t Address);

  /// Gives the key of each block that was written since the last call. If it
  /// returns false, any other may have been written too.
  template <class Function> bool takeWritten(Function Visit) {
    bool IsWhole = Count <= Capacity && !LostBytes && !isGivenUp();
    for (size_t I = 0; I < least(Count, Capacity); ++I)
      if (Written[I])
        Visit(Written[I]);
    Count = 0;
    LostBytes = false;
    return IsWhole;
  }

private:
  /// No heap block has this state.
  static constexpr uint8_t Mark = Old | 128;
  static constexpr size_t Capacity = 16 << 10;

  void report(const BlockTable &Table, uintptr_t Address);

  /// Atomic. Zero if nothing was ever watched.
  uint32_t LowestKey = 0;
  bool GivenUp = false, LostBytes = false;
  /// Atomic. It may pass the capacity.
  size_t Count = 0;
  uint32_t Written[Capacity] = {};
};
inline constinit OutsideWatch WatchedOutside;

} // namespace seedpoint

#endif
