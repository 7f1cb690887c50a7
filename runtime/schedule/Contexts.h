// One thread's calling contexts: the return addresses of a safepoint's
// innermost frames.
//
// The table is keyed by raw addresses, which is fast, and still replays under
// address randomisation: an address only tells contexts apart, and two
// addresses are equal in one process exactly when their images and offsets are.
// No choice is drawn from one.
#ifndef SEEDPOINT_SCHEDULE_CONTEXTS_H
#define SEEDPOINT_SCHEDULE_CONTEXTS_H

#include "platform/Unwind.h"

namespace seedpoint::schedule {

inline constexpr unsigned ContextFrames = 4;

struct alignas(32) Context {
  uint64_t Key;
  /// Visits left until the policy looks again.
  uint64_t Countdown;
  /// The number of the visit that ends the countdown.
  uint64_t Visit;
};

class ContextTable {
public:
  /// Empties the table. Depth is 1 or ContextFrames.
  void reset(unsigned NewDepth);

  /// Counts a visit, if the context is known, its countdown is far from over,
  /// and its frames have fixed sizes. Otherwise it does nothing, and says so.
  [[gnu::always_inline]] bool visitQuickly(const Frame &Top) {
    uintptr_t PC = Top.PC, SP = Top.SP;
    uint64_t Key = extend(0, PC);
    if (Depth != 1) {
#pragma GCC unroll 4
      for (unsigned Level = 1; Level < ContextFrames; ++Level) {
        uint64_t Shape = Shapes[PC % ShapeCount];
        if (Shape >> 16 != PC) [[unlikely]]
          return false;
        SP += uint16_t(Shape);
        PC = loadStackWord(SP - sizeof PC);
        Key = extend(Key, PC);
      }
    }
    Context *Here = find(Key);
    if (!Here || Here->Countdown <= 2) [[unlikely]]
      return false;
    // Each visit is subtracted during the next. Later loads wait until a
    // store's address is known, and this one's takes five loads to find.
    --Unsettled->Countdown;
    Unsettled = Here;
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

  /// Null if it is new. Its countdown is exact until the next visitQuickly.
  Context *lookUp(const Name &Wanted) {
    --Unsettled->Countdown;
    Unsettled = &Nowhere;
    return Expired ? nullptr : find(Wanted.Key);
  }

  /// These two, and reset, need SharedLock.
  Context &add(const Name &New);
  /// Has the table emptied before its next use. Any thread may call it.
  void expire();

private:
  static uint64_t extend(uint64_t Key, uintptr_t PC) {
    return (Key + PC) * 0x9e3779b97f4a7c15;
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

  Context &insert(uint64_t Key);
  void noteShape(uintptr_t PC, const UnwindRule &Rule);
  void resize(unsigned NewShift);
  size_t capacity() const { return size_t(1) << (64 - Shift); }

  Context *Slots = nullptr;
  unsigned Shift = 0;
  unsigned Depth = 1;
  size_t Count = 0;
  bool Expired = false;

  /// The context of the last quick visit, which its countdown still lacks.
  Context *Unsettled = nullptr;
  Context Nowhere = {};

  /// A cache of frame sizes: a return address, above 16 bits of size.
  static constexpr size_t ShapeCount = 4096;
  uint64_t *Shapes = nullptr;
};

} // namespace seedpoint::schedule

#endif
