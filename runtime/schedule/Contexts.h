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

/// A context, or the shape of the frame at one return address, or both.
struct Context {
  uint64_t Key;
  /// Visits left until the policy looks again. Zero until the first.
  uint64_t Countdown;
  /// The number of the visit that ends the countdown.
  uint64_t Visit;
  /// From this frame's stack pointer to its caller's, and to its return
  /// address. FrameBytes is zero if that is unknown, or is not a constant.
  int32_t FrameBytes;
  int32_t ReturnOffset;
};

class ContextTable {
public:
  /// Empties the table. Depth is 1 or ContextFrames.
  void reset(unsigned NewDepth);

  /// Null unless the context is known and all its frames have a fixed size.
  Context *findQuickly(const Frame &Top) const {
    uint64_t Key = extend(0, Top.PC);
    Context *Node = find(Key);
    if (Depth == 1)
      return Node;
    uintptr_t SP = Top.SP;
#pragma GCC unroll 4
    for (unsigned Level = 2; Level <= ContextFrames; ++Level) {
      if (!Node || !Node->FrameBytes) [[unlikely]]
        return nullptr;
      uintptr_t PC = stripReturnAddress(loadStackWord(SP + Node->ReturnOffset));
      SP += Node->FrameBytes;
      Key = extend(Key, PC);
      Node = find(Level == ContextFrames ? Key : extend(0, PC));
    }
    return Node;
  }

  /// A context by its return addresses, or by the site that an interpreter
  /// named. Addresses beyond the table's depth, or the stack's, are zero.
  struct Name {
    uint64_t Key;
    uintptr_t Returns[ContextFrames];
  };
  Name nameOf(Frame Top) const;
  static Name nameOfSite(uint64_t Site);

  Context *lookUp(const Name &Wanted) const {
    Context *Node = Expired ? nullptr : find(Wanted.Key);
    return Node && Node->Countdown ? Node : nullptr;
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
  void describeFrame(uintptr_t PC);
  void resize(unsigned NewShift);
  size_t capacity() const { return size_t(1) << (64 - Shift); }

  Context *Slots = nullptr;
  unsigned Shift = 0;
  unsigned Depth = 1;
  size_t Count = 0;
  bool Expired = false;
};

} // namespace seedpoint::schedule

#endif
