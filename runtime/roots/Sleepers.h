// Roots that minor collections skip, although other code has their address: the
// locals of idle fibers, and the frames of idle coroutines.
//
// Such memory falls asleep when a minor collection has found nothing young in
// it. It can come to hold something young only by a store, which the watch on
// its blocks reports. The next minor collection then wakes every sleeper there.
#ifndef SEEDPOINT_ROOTS_SLEEPERS_H
#define SEEDPOINT_ROOTS_SLEEPERS_H

#include "base/AddressMap.h"
#include "heap/Heap.h"
#include "heap/OutsideWatch.h"

namespace seedpoint {

/// It must not move while it has links.
struct Sleeper {
  constexpr explicit Sleeper(bool IsStack) : IsStack(IsStack) {}

  /// It has one for each of its blocks, from its first sleep until `forget`.
  uint32_t FirstLink = 0;
  /// Otherwise it is a coroutine's frame.
  bool IsStack;
  bool IsAsleep = false;
};

/// Callers hold the heap's mutex, and all but those of `forget` have stopped
/// the world.
class SleeperTable {
public:
  constexpr explicit SleeperTable(const BlockTable &Table) : Table(Table) {}

  /// Which sleepers share a block depends on addresses. That must not change
  /// the work of a run that has to replay, since the work sets its pace.
  bool MustReplay = false;

  /// A few are cheaper to read than to watch.
  bool isWorthwhile(size_t Awake) const {
    constexpr size_t Few = 64;
    return Awake + Linked > Few && !MustReplay && !WatchedOutside.isGivenUp();
  }

  /// It may stay awake. Its bounds must be the same until `forget`.
  void sleep(Sleeper &Idle, uintptr_t Begin, uintptr_t End);
  void forget(Sleeper &Gone);

  /// Gives Wake each sleeper that may have been written.
  template <class Function> void wakeWritten(Function Wake) {
    auto WakeFrom = [&](uint32_t At) {
      for (; At; At = Links[At].Next)
        if (Sleeper &Woken = *Links[At].Owner; Woken.IsAsleep) {
          Woken.IsAsleep = false;
          --Asleep;
          Wake(Woken);
        }
    };
    bool IsWhole = WatchedOutside.takeWritten([&](uint32_t Key) {
      if (const uint32_t *First = FirstInBlock.find(Key))
        WakeFrom(*First);
    });
    if (!IsWhole && Asleep)
      FirstInBlock.forEach([&](uintptr_t, uint32_t First) { WakeFrom(First); });
  }

private:
  /// Links are named by their places, and the first place is unused.
  struct Link {
    Sleeper *Owner;
    uint32_t Key;
    /// In the same block.
    uint32_t Previous, Next;
    /// The owner's next link, or the next free one.
    uint32_t Sibling;
  };

  void link(Sleeper &Owner, uint32_t Key);

  const BlockTable &Table;
  Vector<Link> Links;
  uint32_t FirstFree = 0;
  AddressMap<uint32_t> FirstInBlock;
  /// Counts of sleepers.
  size_t Linked = 0, Asleep = 0;
};
inline constinit SleeperTable TheSleepers(TheHeap);

} // namespace seedpoint

#endif
