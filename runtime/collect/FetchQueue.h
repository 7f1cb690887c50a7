#ifndef SEEDPOINT_COLLECT_FETCHQUEUE_H
#define SEEDPOINT_COLLECT_FETCHQUEUE_H

#include "heap/MarkStack.h"

namespace seedpoint {

/// Objects wait here on their way from a mark stack, while the memory that
/// marking them will touch is fetched.
class FetchQueue {
public:
  static constexpr size_t Depth = 32;
  /// The counts stay in registers only if the array is apart from them.
  explicit FetchQueue(Ref (&Room)[Depth]) : Waiting(Room) {}

  bool empty() const { return In == Out; }
  bool full() const { return In - Out == Depth; }
  size_t popped() const { return Out; }

  template <bool Compacting> void push(Ref Object, const BlockTable &Table) {
    Waiting[In++ % Depth] = Object;
    const Block &B = Table.blockOf(Object);
    size_t Offset = wordIndex(Object.address()) / 8;
    __builtin_prefetch(Object.words() - 2);
    __builtin_prefetch(Object.words() + 2);
    __builtin_prefetch(wordAt(addressOf(B.Marks) + Offset));
    // Another thread may be giving the block this map.
    if (Compacting)
      __builtin_prefetch(wordAt(
          addressOf(__atomic_load_n(&B.Slots, __ATOMIC_RELAXED)) + Offset));
  }
  Ref pop() { return Waiting[Out++ % Depth]; }

  void returnTo(MarkStack &Stack) {
    while (!empty())
      Stack.push(Waiting[--In % Depth]);
  }

private:
  Ref *const Waiting;
  size_t In = 0, Out = 0;
};

} // namespace seedpoint

#endif
