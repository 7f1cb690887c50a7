// The frames of the coroutines that hold references. Callers hold the heap's
// mutex.
#ifndef SEEDPOINT_ROOTS_COROUTINEFRAMES_H
#define SEEDPOINT_ROOTS_COROUTINEFRAMES_H

#include "heap/Heap.h"
#include "roots/RootVisitor.h"

namespace seedpoint {

class CoroutineFrames {
public:
  constexpr explicit CoroutineFrames(Heap &H) : H(H) {}

  /// Zeroes the frame's slots. Creator is an address in the coroutine.
  void add(uintptr_t Address, const sp_layout &Layout, uintptr_t Creator);
  void remove(uintptr_t Address);
  /// Drops the frames that lie in memory that is going away, or whose code
  /// does.
  void drop(uintptr_t Begin, uintptr_t End);

  void scan(RootVisitor &Visitor) const;

private:
  struct Entry {
    uintptr_t Address;
    const sp_layout *Layout;
    uintptr_t Creator;
  };
  /// What one takes, with its share of the table of positions.
  static constexpr size_t EntryBytes = 96;

  Heap &H;
  Vector<Entry> Frames;
  /// From 1, by address.
  AddressMap<size_t> Positions;
};

} // namespace seedpoint

#endif
