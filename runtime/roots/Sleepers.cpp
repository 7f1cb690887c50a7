#include "roots/Sleepers.h"

namespace seedpoint {

void SleeperTable::link(Sleeper &Owner, uint32_t Key) {
  uint32_t New = FirstFree;
  if (New) {
    FirstFree = Links[New].Sibling;
  } else {
    New = uint32_t(greatest(Links.size(), 1));
    Links.resize(New + 1);
  }
  uint32_t &First = FirstInBlock.insert(Key);
  Links[New] = {&Owner, Key, 0, First, Owner.FirstLink};
  if (First)
    Links[First].Previous = New;
  First = Owner.FirstLink = New;
}

void SleeperTable::sleep(Sleeper &Idle, uintptr_t Begin, uintptr_t End) {
  Begin = alignDown(Begin, BlockBytes);
  for (uintptr_t At = Begin; At < End; At += BlockBytes)
    if (!WatchedOutside.watch(Table, At))
      return;
  if (!Idle.FirstLink) {
    ++Linked;
    for (uintptr_t At = Begin; At < End; At += BlockBytes)
      link(Idle, OutsideWatch::keyOf(Table, At));
  }
  Asleep += !Idle.IsAsleep;
  Idle.IsAsleep = true;
}

/// Its blocks stay watched until they are next written.
void SleeperTable::forget(Sleeper &Gone) {
  Linked -= Gone.FirstLink != 0;
  Asleep -= Gone.IsAsleep;
  Gone.IsAsleep = false;
  while (uint32_t At = Gone.FirstLink) {
    Link &Old = Links[At];
    if (Old.Next)
      Links[Old.Next].Previous = Old.Previous;
    if (Old.Previous)
      Links[Old.Previous].Next = Old.Next;
    else if (Old.Next)
      *FirstInBlock.find(Old.Key) = Old.Next;
    else
      FirstInBlock.erase(Old.Key);
    Gone.FirstLink = Old.Sibling;
    Old.Sibling = FirstFree;
    FirstFree = At;
  }
}

} // namespace seedpoint
