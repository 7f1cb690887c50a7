#include "heap/OutsideWatch.h"

namespace seedpoint {

bool OutsideWatch::watch(const BlockTable &Table, uintptr_t Address) {
  uint32_t Key = keyOf(Table, Address);
  if (Key <= Table.extent() / BlockBytes)
    return false;
  if (!LowestKey || Key < LowestKey)
    __atomic_store_n(&LowestKey, Key, __ATOMIC_RELAXED);
  Table.stateByte(Address) = Mark;
  return true;
}

/// The key goes first, since a signal handler may jump out at any point. The
/// heap may have taken the byte by the time that it is cleared.
void OutsideWatch::report(const BlockTable &Table, uintptr_t Address) {
  if (size_t At = __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
      At < Capacity)
    Written[At] = keyOf(Table, Address);
  uint8_t Expected = Mark;
  __atomic_compare_exchange_n(&Table.stateByte(Address), &Expected, 0, false,
                              __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

void OutsideWatch::makeRoom(const BlockTable &Table, size_t Extent) {
  if (!LowestKey || LowestKey > Extent / BlockBytes)
    return;
  for (size_t At = Table.extent(); At < Extent; At += BlockBytes)
    LostBytes |= __atomic_exchange_n(&Table.stateByte(Table.base() + At), 0,
                                     __ATOMIC_RELAXED) == Mark;
}

} // namespace seedpoint
