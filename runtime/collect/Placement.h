// Finds room for one new object, in a buffer or in blocks of its own.
#ifndef SEEDPOINT_COLLECT_PLACEMENT_H
#define SEEDPOINT_COLLECT_PLACEMENT_H

#include "collect/Pacer.h"
#include "heap/AllocationBuffer.h"

namespace seedpoint {

/// With Unfilled, the caller writes the first elements itself, and then calls
/// clearRest before anything can read them.
enum class Elements { Zero, Unfilled };

/// Clears the elements of such an array, past their first FilledBytes. It needs
/// no lock.
void clearRest(const Heap &H, Ref Array, size_t FilledBytes);

class Placement {
public:
  Placement(const sp_type *Type, size_t Length,
            Elements Contents = Elements::Zero);

  size_t bytes() const { return Bytes; }
  bool isImpossible() const { return Bytes >= MaxObjectBytes; }
  bool isLarge() const { return Padded > BlockCapacity; }
  /// The size of the blocks that it may need.
  size_t blockBytes() const { return alignUp(Padded + BlockSlack, BlockBytes); }

  /// What it takes from the budget. That covers the room that it may waste, but
  /// not what it does waste, which would depend on earlier collections.
  size_t charge() const;

  /// The object, or null if the heap is at its limit. The caller holds
  /// the heap's mutex, and the buffer has been revoked.
  Ref place(Heap &H, Pacer &Pace, AllocationBuffer &Buffer) const;

private:
  /// No address space is larger, and sums of smaller sizes cannot overflow.
  static constexpr size_t MaxObjectBytes = size_t(1) << 47;

  Ref placeSmall(Heap &H, Pacer &Pace, AllocationBuffer &Buffer) const;
  Ref placeLarge(Heap &H, Pacer &Pace) const;

  const sp_type *Type;
  size_t Length;
  size_t Head, Bytes, Padded;
  /// The part of the payload that is cleared here.
  size_t ClearedBytes;
};

} // namespace seedpoint

#endif
