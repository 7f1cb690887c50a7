// A heap's range of addresses, and the tables that say what is at each.
//
// The queries take no lock and are async-signal-safe, except for findObject.
#ifndef SEEDPOINT_HEAP_SPACE_H
#define SEEDPOINT_HEAP_SPACE_H

#include "heap/WordMapPool.h"

namespace seedpoint {

/// Says what is at an address. A tight loop may work on a copy, which stays in
/// registers and is good until the heap next grows.
class BlockTable {
public:
  uintptr_t base() const { return Base; }
  /// Bytes from the base that have ever been open. It only grows.
  size_t extent() const { return __atomic_load_n(&Extent, __ATOMIC_RELAXED); }
  /// The barrier's table and its mask, as sp_mutator has them.
  const uint8_t *states() const { return States; }
  uintptr_t stateMask() const { return StateMask; }

  bool contains(uintptr_t Address) const { return Address - Base < extent(); }

  /// Safe for any word, but an address outside the heap aliases some block.
  uint8_t &stateByte(uintptr_t Address) const {
    return States[Address >> SP_BLOCK_SHIFT & StateMask];
  }
  uint8_t stateOf(uintptr_t Address) const {
    return contains(Address) ? stateByte(Address) : 0;
  }
  uint8_t stateOf(Ref Object) const { return stateOf(Object.address()); }
  uint8_t stateOf(const Block &B) const { return stateByte(startOf(B)); }
  template <class T> bool isYoung(T At) const { return stateOf(At) & Young; }
  template <class T> bool isOld(T At) const { return stateOf(At) & Old; }

  /// Sets the state of every block in First's run.
  void setState(const Block &First, uint8_t State) const {
    for (size_t I = 0; I < First.Count; ++I)
      stateByte(startOf(First) + I * BlockBytes) = State;
  }

  Block &block(size_t Index) const { return Blocks[Index]; }
  size_t indexOf(const Block &B) const { return &B - Blocks; }
  Block &blockOf(uintptr_t Address) const {
    return Blocks[(Address - Base) >> SP_BLOCK_SHIFT];
  }
  Block &blockOf(Ref Object) const { return blockOf(Object.address()); }
  uintptr_t startOf(const Block &B) const {
    return Base + (indexOf(B) << SP_BLOCK_SHIFT);
  }

protected:
  uintptr_t Base = 0;
  size_t Extent = 0;
  uint8_t *States = nullptr;
  uintptr_t StateMask = 0;
  Block *Blocks = nullptr;
};

class Space : public BlockTable {
public:
  /// Finds addresses for a heap of up to Bytes, or as many as there are. Only
  /// one heap in a process may call it.
  void claim(size_t Bytes);
  /// The same for any heap, but the addresses count against `ulimit -v`.
  void reserve(size_t Bytes);
  /// Opens whole chunks, at an offset from the base. Those past the first
  /// SmallChunks get huge pages, so a short run pays only for what it touches.
  bool openChunks(size_t Offset, size_t Bytes, size_t SmallChunks);

  /// The most that the extent can be: a power of two.
  size_t span() const { return Span; }
  const AddressRange &range() const { return Range; }

  /// The object that Address points into or just past, or null. It adds to the
  /// block's Starts, so the caller holds the heap's mutex.
  Ref findObject(uintptr_t Address);

  /// Calls Visit(Ref) for each object of a run with no open region. Dead
  /// objects are included, and only their headers are sure to be valid.
  template <class Function>
  void forEachObjectIn(const Block &B, Function &&Visit) const {
    if (B.LargeObject)
      return (void)Visit(B.LargeObject);
    for (uintptr_t At = startOf(B), End = At + B.Used; At < End;) {
      Cell Here = cellAt(At);
      if (Here.Object)
        Visit(Here.Object);
      At = Here.End;
    }
  }

  WordMapPool Maps;

private:
  bool place(size_t Bytes, bool Reserve);

  size_t Span = 0;
  size_t OpenTableBytes = 0;
  AddressRange Range;
};

} // namespace seedpoint

#endif
