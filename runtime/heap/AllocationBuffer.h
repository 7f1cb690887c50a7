#ifndef SEEDPOINT_HEAP_ALLOCATIONBUFFER_H
#define SEEDPOINT_HEAP_ALLOCATIONBUFFER_H

#include "heap/Heap.h"

namespace seedpoint {

/// The region that one thread is filling. Its top is in the sp_mutator.
struct AllocationBuffer {
  sp_mutator *Mutator = nullptr;
  /// How far the thread may allocate without the heap's mutex.
  uintptr_t Limit = 0;
  /// While safepoints are counted, compiled code is told that it has no room.
  bool Counting = false;
  /// The offset in its block at which the region ends.
  uint16_t End = 0;

  /// A collector clears the limit too, to hurry the thread to a safepoint.
  void publish() const {
    __atomic_store_n(&Mutator->limit, Counting ? 0 : Limit, __ATOMIC_RELAXED);
  }
  size_t unused() const { return Limit - Mutator->top; }

  // Callers of the rest hold the heap's mutex.

  size_t room() const { return End - Mutator->top % BlockBytes; }

  /// The buffer is sealed.
  void open(const Region &Opened) {
    SP_ASSERT(!Mutator->top);
    Limit = Mutator->top = Opened.Top;
    End = Opened.End % BlockBytes;
  }

  /// Lets the thread allocate up to Bytes more by itself. It may clear a little
  /// past an object, so a hole keeps the slack that a block has.
  void grant(Heap &Owner, size_t Bytes) {
    size_t Slack = End == BlockCapacity ? 0 : least(BlockSlack, room());
    Bytes = least(Bytes, room() - Slack);
    Limit = Mutator->top + Bytes;
    Owner.BytesCharged += Bytes;
    publish();
  }

  void revoke(Heap &Owner) {
    Owner.BytesCharged -= unused();
    Limit = Mutator->top;
    __atomic_store_n(&Mutator->limit, 0, __ATOMIC_RELAXED);
  }

  /// Leaves the region, so that its block can be read.
  void seal(Heap &Owner) {
    revoke(Owner);
    Region Rest = {Limit, Limit + room()};
    Owner.close(Rest);
    Limit = Mutator->top = End = 0;
  }
};

} // namespace seedpoint

#endif
