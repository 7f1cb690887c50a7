// One thread's calling contexts.
//
// A context is a safepoint's return addresses, innermost first, up to main or
// to a callback's entry. Recursion is folded: once a function repeats, frames
// of the functions already seen are passed over, up to the call that entered
// the recursion. The table is a trie of such prefixes.
//
// Three limits keep the cost in proportion, and a context that meets one is
// marked as cut short. A second recursion ends it, since an interpreter would
// otherwise have a context for each order of its functions. Newer contexts get
// fewer frames as the table fills. And once recursions have been walked for
// long, each hot one ends at its first repeat.
//
// The table is keyed by raw addresses, which is fast, and still replays under
// address randomisation: an address only tells contexts apart, and two
// addresses are equal in one process exactly when their images and offsets are.
// No choice is drawn from one.
#ifndef SEEDPOINT_SCHEDULE_CONTEXTS_H
#define SEEDPOINT_SCHEDULE_CONTEXTS_H

#include "results/Coverage.h"
#include "unwind/Unwind.h"

namespace seedpoint::schedule {

struct Thread;

/// How many frames SEEDPOINT_AT_CODE looks at unless it is told.
inline constexpr unsigned NearFrames = 4;

/// What tells one safepoint's context from another's.
enum class Sight : uint8_t { Site, NearCallers, WholeStack };

/// A prefix of contexts, or a whole one.
struct alignas(64) Context {
  uint64_t Key;

  /// Visits left until the policy looks again.
  uint64_t Countdown;
  /// The number of the visit that ends the countdown, or 0 before the first.
  uint64_t Visit;
  /// Stands for the safepoint's site, whatever its address.
  uint64_t SiteHash;
  /// The table's period in which the policy last saw it.
  uint32_t Period;
  /// Whether the policy has stopped counting each visit. A visit then writes
  /// nothing here: a store to an address that takes so many loads to find holds
  /// up the next safepoint's loads.
  bool Quiet;

  /// What comes after this frame. A Repeat is the first whose function has been
  /// seen already.
  enum Shape : uint8_t { Whole, CutShort, Prefix, Repeat } Is;
  /// What the walks beyond a Repeat have cost, in frames.
  uint32_t Walked;
  /// Its number in the coverage, or 0 if the table sees too little to list it.
  uint32_t Listed;

  bool isComplete() const { return Is <= CutShort; }
};

class ContextTable {
public:
  /// Empties the table. It needs the schedule's lock.
  void reset(Sight NewSight);
  /// Has the table emptied before its next use. Any thread may call it.
  void expire();

  /// Counts a visit, if the context is known, its countdown is far from over,
  /// and its frames have fixed sizes. Otherwise it does nothing, and says so.
  [[gnu::always_inline]] bool visitQuickly(const Frame &Top, bool CacheOnly) {
    uintptr_t Return = Top.SP - sizeof Top.PC;
    uint64_t Key = Top.PC;
    for (uint64_t Size; (Size = shortcut(Key) ^ Key);) {
      if (Size >= ShortcutCount) [[unlikely]]
        return !CacheOnly && countDown(Key);
      Return += Size;
      Key = extend(Key, loadStackWord(Return));
    }
    return true;
  }

  /// These find a safepoint's context, and add it if it is new. The answer is
  /// good until the next call.
  Context &enter(Thread &Owner, Frame Top);
  Context &enterNamed(Thread &Owner, uint64_t Site);

  /// Makes each context's next visit a slow one.
  void startPeriod();
  uint32_t period() const { return Period; }

private:
  static constexpr uint64_t scramble(uint64_t Key) {
    return Key * 0x9e3779b97f4a7c15;
  }
  /// The multiplication does not wait for the load of the return address.
  static constexpr uint64_t extend(uint64_t Key, uintptr_t PC) {
    return scramble(Key) + PC;
  }

  uint64_t &shortcut(uint64_t Key) const {
    return Cached->Shortcuts[Key % ShortcutCount];
  }

  [[gnu::always_inline]] bool countDown(uint64_t Key) {
    Context *Here = Expired ? nullptr : find(Key);
    if (!Here || !Here->isComplete() || Here->Period != Period ||
        (!Here->Quiet && Here->Countdown <= 1)) [[unlikely]]
      return false;
    if (Here->Quiet)
      shortcut(Key) = Key;
    else
      --Here->Countdown;
    return true;
  }

  Context *find(uint64_t Key) const {
    for (uint64_t Index = scramble(Key) >> Shift;;
         Index = (Index + 1) & (~0ULL >> Shift)) {
      if (Slots[Index].Key == Key) [[likely]]
        return &Slots[Index];
      if (!Slots[Index].Key)
        return nullptr;
    }
  }

  class Walk;

  /// What a walk needs to know of a return address.
  struct Call {
    uintptr_t PC, Function;
  };
  uintptr_t functionOf(uintptr_t PC);
  unsigned mostFrames() const;
  Context &add(Thread &Owner, uint64_t Key, SafepointSite At, uint32_t Parent,
               Context::Shape Is);

  /// Every context can be found, and the table is as sparse as it should be.
  bool isValid() const;
  Context &insert(uint64_t Key);
  void resize(unsigned NewShift);
  size_t capacity() const { return size_t(1) << (64 - Shift); }

  static constexpr size_t ShortcutCount = 1 << 14;
  /// Both only save time: after a miss, the slow path decides the same.
  struct Caches {
    /// A key, XORed with the size of the frame to step over, which is less than
    /// the count. A quiet context has a size of zero.
    uint64_t Shortcuts[ShortcutCount];
    Call Calls[4096];
  };

  Caches *Cached = nullptr;
  Context *Slots = nullptr;
  unsigned Shift = 0;
  uint32_t Period = 0;
  size_t Count = 0;
  /// The sum over its Repeats.
  uint64_t Walked = 0;
  Sight Sees = Sight::Site;
  bool Expired = false;
};

} // namespace seedpoint::schedule

#endif
