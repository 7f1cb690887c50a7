// One thread's calling contexts: the return addresses of a safepoint's
// innermost frames.
//
// The table is keyed by raw addresses, which is fast, and still replays under
// address randomisation: an address only tells contexts apart, and two
// addresses are equal in one process exactly when their images and offsets are.
// No choice is drawn from one.
#ifndef SEEDPOINT_SCHEDULE_CONTEXTS_H
#define SEEDPOINT_SCHEDULE_CONTEXTS_H

#include "unwind/Unwind.h"

namespace seedpoint::schedule {

inline constexpr unsigned ContextFrames = 4;

struct alignas(32) Context {
  uint64_t Key;
  /// Visits left until the policy looks again.
  uint64_t Countdown;
  /// The number of the visit that ends the countdown.
  uint64_t Visit;
  /// Whether the policy has stopped counting each visit. A visit then writes
  /// nothing here: a store to an address that takes so many loads to find holds
  /// up the next safepoint's loads.
  bool Quiet;
};

class ContextTable {
public:
  /// Empties the table. Depth is 1 or ContextFrames.
  void reset(unsigned NewDepth);

  /// Counts a visit, if the context is known, its countdown is far from over,
  /// and its frames have fixed sizes. Otherwise it does nothing, and says so.
  [[gnu::always_inline]] bool visitQuickly(const Frame &Top, bool CacheOnly) {
    uint64_t Key;
    if (!findKey(Top, Key)) [[unlikely]]
      return false;
    if (quietSlot(Key) == Key)
      return true;
    Context *Here = Expired || CacheOnly ? nullptr : find(Key);
    if (!Here || (!Here->Quiet && Here->Countdown <= 1)) [[unlikely]]
      return false;
    if (Here->Quiet)
      quietSlot(Key) = Key;
    else
      --Here->Countdown;
    return true;
  }

  /// A context by its return addresses, or by the site that an interpreter
  /// named. Addresses beyond the table's depth, or the stack's, are zero.
  struct Name {
    uint64_t Key;
    uintptr_t Returns[ContextFrames];
  };
  Name nameOf(Frame Top);
  static Name nameOfSite(uint64_t Site);

  /// Null if it is new.
  Context *lookUp(const Name &Wanted) const {
    return Expired ? nullptr : find(Wanted.Key);
  }

  /// These two, and reset, need the schedule's lock.
  Context &add(const Name &New);
  /// Has the table emptied before its next use. Any thread may call it.
  void expire();

private:
  static constexpr uint64_t extend(uint64_t Key, uintptr_t PC) {
    return (Key + PC) * 0x9e3779b97f4a7c15;
  }

  [[gnu::always_inline]] bool findKey(const Frame &Top, uint64_t &Key) const {
    uintptr_t PC = Top.PC, Return = Top.SP - sizeof PC;
    Key = extend(0, PC);
    if (Depth == 1)
      return true;
#pragma GCC unroll 4
    for (unsigned Level = 1; Level < ContextFrames; ++Level) {
      uint64_t Size = Cached->Shapes[PC % ShapeCount] ^ PC << 16;
      if (Size > UINT16_MAX) [[unlikely]]
        return false;
      Return += Size;
      PC = loadStackWord(Return);
      Key = extend(Key, PC);
    }
    return true;
  }

  uint64_t &quietSlot(uint64_t Key) const {
    return Cached->Quiet[Key >> (64 - QuietBits)];
  }

  Context *find(uint64_t Key) const {
    for (uint64_t Index = Key >> Shift;;
         Index = (Index + 1) & (~0ULL >> Shift)) {
      if (Slots[Index].Key == Key) [[likely]]
        return &Slots[Index];
      if (!Slots[Index].Key)
        return nullptr;
    }
  }

  /// Every context can be found, and the table is as sparse as it should be.
  bool isValid() const;
  Context &insert(uint64_t Key);
  void noteShape(uintptr_t PC, const UnwindRule &Rule);
  void resize(unsigned NewShift);
  size_t capacity() const { return size_t(1) << (64 - Shift); }

  static constexpr size_t ShapeCount = 4096;
  static constexpr unsigned QuietBits = 14;
  /// Both only save time: after a miss, the slow path decides the same.
  struct Caches {
    /// Frame sizes: a return address, above 16 bits of size.
    uint64_t Shapes[ShapeCount];
    /// The keys of quiet contexts.
    uint64_t Quiet[size_t(1) << QuietBits];
  };

  Caches *Cached = nullptr;
  unsigned Depth = 1;
  unsigned Shift = 0;
  Context *Slots = nullptr;
  size_t Count = 0;
  bool Expired = false;
};

} // namespace seedpoint::schedule

#endif
