// The frames of the coroutines that hold references. Callers hold the heap's
// mutex.
//
// A frame is traced until it is destroyed. One that has an owner waits its turn
// until the owner is reached or is known to be dead, so that it does not keep
// the owner from the finalizer which would destroy it.
#ifndef SEEDPOINT_ROOTS_COROUTINEFRAMES_H
#define SEEDPOINT_ROOTS_COROUTINEFRAMES_H

#include "heap/Heap.h"
#include "roots/Sleepers.h"
#include "roots/StackRoots.h"

namespace seedpoint {

class CoroutineFrames {
public:
  constexpr CoroutineFrames(Heap &H, SleeperTable &Sleepers)
      : H(H), Sleepers(Sleepers) {}

  /// Zeroes the frame's slots. Creator is an address in the coroutine.
  void add(uintptr_t Address, const sp_layout &Layout, uintptr_t Creator);
  /// Returns whether it was a root, with no owner.
  bool remove(uintptr_t Address);
  /// A frame with no references was never added, and needs no owner.
  void setOwner(uintptr_t Address, Ref Owner);
  /// Drops the frames that lie in memory that is going away, or whose code
  /// does.
  void drop(uintptr_t Begin, uintptr_t End);

  // The world is stopped for the rest.

  /// Visits the frames, or leaves to the visitor's list those with an owner.
  void scan(StackScan Mode, RootVisitor &Visitor);
  void scanOwned(OwnedRoots &Roots, StackScan Mode, RootVisitor &Visitor);
  void wake(Sleeper &Woken) { list(static_cast<Entry &>(Woken)); }

private:
  /// Entries never move. A free one has no address.
  struct Entry : OwnedRoots, Sleeper {
    Entry() : OwnedRoots{.OutlivesOwner = true}, Sleeper(/*IsStack=*/false) {}

    /// It is in Awake.
    bool Listed = false;
    uintptr_t Address = 0, Creator = 0;
    const sp_layout *Layout = nullptr;
  };
  /// What one takes, with its share of the tables.
  static constexpr size_t EntryBytes = sizeof(Entry) + 96;
  static constexpr size_t PageEntries = 1024;

  void list(Entry &Frame);
  template <class Function> void forEachFrame(Function Visit);

  Heap &H;
  SleeperTable &Sleepers;
  Vector<Entry *> Pages, Free;
  size_t Count = 0;
  /// Those that the next minor collection must consider.
  Vector<Entry *> Awake;
  AddressMap<Entry *> ByAddress;
};

} // namespace seedpoint

#endif
