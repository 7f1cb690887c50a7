#include "unwind/UnwindCache.h"

namespace seedpoint {

constinit UnwindCache TheUnwindCache = {};

void UnwindCache::Entry::write(uintptr_t NewPC, const UnwindRule &Rule) {
  uint64_t Before = __atomic_load_n(&Control, __ATOMIC_RELAXED) & ~Writing;
  if (!__atomic_compare_exchange_n(&Control, &Before, Before | Writing, false,
                                   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return;
  uint64_t Words[3] = {};
  memcpy(Words, &Rule, sizeof Rule);
  __atomic_store_n(&PC, NewPC, __ATOMIC_RELEASE);
  __atomic_store_n(&Offsets[0], Words[0], __ATOMIC_RELEASE);
  __atomic_store_n(&Offsets[1], Words[1], __ATOMIC_RELEASE);
  uint64_t Version = (Before & ~(Writing - 1)) + 2 * Writing;
  __atomic_store_n(&Control, Version | Words[2], __ATOMIC_RELEASE);
}

void UnwindCache::insert(uintptr_t PC, const UnwindRule &Rule) {
  // The way that was written less often is empty, or was not written last.
  Entry *Ways = Entries[setOf(PC)];
  bool Second = __atomic_load_n(&Ways[1].Control, __ATOMIC_RELAXED) / Writing <
                __atomic_load_n(&Ways[0].Control, __ATOMIC_RELAXED) / Writing;
  Ways[Second].write(PC, Rule);
}

void UnwindCache::forget(uintptr_t Begin, uintptr_t End) {
  for (auto &Ways : Entries)
    for (Entry &Way : Ways) {
      uintptr_t PC = __atomic_load_n(&Way.PC, __ATOMIC_RELAXED);
      if (PC > Begin && PC <= End)
        Way.write(0, UnwindRule{});
    }
}

} // namespace seedpoint
