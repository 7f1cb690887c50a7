#ifndef SEEDPOINT_HEAP_ALLOCATIONBUFFER_H
#define SEEDPOINT_HEAP_ALLOCATIONBUFFER_H

#include "heap/Heap.h"

namespace seedpoint {

/// Bytes ever allocated, counting as used all that buffers may yet allocate.
/// Once they have given that back it is exact, wherever blocks happened to end.
inline uint64_t BytesCharged = 0;
/// The part of that which stands for room that big objects may waste.
inline uint64_t BytesSurcharged = 0;

/// The young block that one thread is filling. Its top is in the sp_mutator.
struct AllocationBuffer {
  sp_mutator *Mutator = nullptr;
  /// How far the thread may allocate without HeapLock.
  uintptr_t Limit = 0;
  /// While safepoints are counted, compiled code is told that it has no room.
  bool Counting = false;

  /// A collector clears the limit too, to hurry the thread to a safepoint.
  void publish() const {
    __atomic_store_n(&Mutator->limit, Counting ? 0 : Limit, __ATOMIC_RELAXED);
  }
  size_t unused() const { return Limit - Mutator->top; }

  // Callers of the rest hold HeapLock.

  size_t roomInBlock() const {
    return Mutator->top ? BlockCapacity - Mutator->top % BlockBytes : 0;
  }

  void open(Block &B) {
    seal();
    B.Used = BlockCapacity;
    Limit = Mutator->top = startOf(B);
  }

  /// Lets the thread allocate up to Bytes more by itself.
  void grant(size_t Bytes) {
    Bytes = least(Bytes, roomInBlock());
    Limit = Mutator->top + Bytes;
    BytesCharged += Bytes;
    publish();
  }

  void revoke() {
    BytesCharged -= unused();
    Limit = Mutator->top;
    __atomic_store_n(&Mutator->limit, 0, __ATOMIC_RELAXED);
  }

  /// Leaves the block, so that its cells can be read.
  void seal() {
    revoke();
    Cursor{Limit, Limit}.record();
    Limit = Mutator->top = 0;
  }
};

} // namespace seedpoint

#endif
