// The rules of recently seen return addresses, shared by all threads.
//
// Each entry is a sequence lock. A writer makes the version odd, writes, and
// makes it even again; a reader that saw one even version before and after has
// a whole entry. Nobody waits: a reader that loses a race misses, and a writer
// that loses one leaves the rule uncached. So signal handlers may use it.
#ifndef SEEDPOINT_UNWIND_UNWINDCACHE_H
#define SEEDPOINT_UNWIND_UNWINDCACHE_H

#include "unwind/UnwindRule.h"

#include <stddef.h>
#include <string.h>

namespace seedpoint {

class UnwindCache {
public:
  bool find(uintptr_t PC, UnwindRule &Rule) const {
    const Entry *Ways = Entries[setOf(PC)];
    return Ways[0].read(PC, Rule) || Ways[1].read(PC, Rule);
  }

  void insert(uintptr_t PC, const UnwindRule &Rule);

  /// Drops the rules of calls in [Begin, End), where no thread may be running.
  void forget(uintptr_t Begin, uintptr_t End);

private:
  struct Entry {
    uintptr_t PC;
    uint64_t Offsets[2];
    uint64_t Control; ///< The version above the rule's last four bytes.

    bool read(uintptr_t Wanted, UnwindRule &Rule) const {
      uint64_t Before = __atomic_load_n(&Control, __ATOMIC_ACQUIRE);
      if (__atomic_load_n(&PC, __ATOMIC_ACQUIRE) != Wanted)
        return false;
      uint64_t Words[3] = {__atomic_load_n(&Offsets[0], __ATOMIC_ACQUIRE),
                           __atomic_load_n(&Offsets[1], __ATOMIC_ACQUIRE),
                           Before};
      memcpy(&Rule, Words, sizeof Rule);
      return __atomic_load_n(&Control, __ATOMIC_RELAXED) == (Before & ~Writing);
    }
    void write(uintptr_t NewPC, const UnwindRule &Rule);
  };
  static_assert(sizeof(UnwindRule) == 20);

  static constexpr uint64_t Writing = uint64_t(1) << 32;
  static constexpr size_t Sets = 2048;

  /// Nearby calls share pages of the table, so a short run touches few.
  static size_t setOf(uintptr_t PC) { return (PC >> 3 ^ PC >> 14) % Sets; }

  alignas(64) Entry Entries[Sets][2];
};

[[gnu::visibility("hidden")]] extern constinit UnwindCache TheUnwindCache;

} // namespace seedpoint

#endif
