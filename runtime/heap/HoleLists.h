// The gaps between live objects that can be filled again, listed by size.
//
// A hole is a filler that links to the next in its list, so the lists take no
// memory of their own, and overwrite no poison.
#ifndef SEEDPOINT_HEAP_HOLELISTS_H
#define SEEDPOINT_HEAP_HOLELISTS_H

#include "heap/Space.h"

namespace seedpoint {

class HoleLists {
public:
  static constexpr size_t SmallestHole = 2 * WordBytes;
  /// A thread takes a lock for each hole, which a smaller one does not repay.
  static constexpr size_t SmallestForThreads = 256;

  void add(const Region &Hole) {
    size_t Size = Hole.room(), Class = classOf(Size);
    SP_ASSERT(Size >= SmallestHole && Size <= BlockCapacity);
    writeFiller(Hole.Top, Size, Heads[Class]);
    Heads[Class] = Hole.Top;
    Occupied |= bit(Class);
    Bytes[Size < SmallestForThreads] += Size;
  }

  /// Takes about the smallest hole of at least Wanted bytes, if there is one.
  bool take(size_t Wanted, Region &Hole) {
    size_t Class = classOf(Wanted);
    // Every hole of a higher class is large enough.
    if (!Heads[Class] || fillerBytes(Heads[Class]) < Wanted) {
      uint64_t Higher = Occupied >> Class >> 1;
      if (!Higher)
        return false;
      Class += 1 + __builtin_ctzll(Higher);
    }
    uintptr_t Begin = Heads[Class], Next = fillerLink(Begin);
    size_t Size = fillerBytes(Begin);
    __builtin_prefetch(wordAt(Heads[Class] = Next), 1);
    if (!Next)
      Occupied &= ~bit(Class);
    Bytes[Size < SmallestForThreads] -= Size;
    Hole = {Begin, Begin + Size};
    return true;
  }

  void clear() {
    forEachBit(Occupied, [&](size_t Class) { Heads[Class] = 0; });
    Occupied = Bytes[0] = Bytes[1] = 0;
  }

  size_t bytes() const { return Bytes[0] + Bytes[1]; }
  /// The part of those that only promotion can fill.
  size_t smallBytes() const { return Bytes[1]; }

  /// Every hole lies in a swept block of this generation, and is not marked.
  void checkInvariants(const Space &Memory, BlockState Generation) const {
    size_t Seen = 0;
    for (size_t Class = 0; Class < 64; ++Class) {
      SP_ASSERT(!Heads[Class] == !(Occupied & bit(Class)));
      for (uintptr_t At = Heads[Class]; At; At = fillerLink(At)) {
        const Block &B = Memory.blockOf(At);
        SP_ASSERT(Memory.stateOf(At) & Generation && !B.Unswept);
        SP_ASSERT(classOf(fillerBytes(At)) == Class);
        SP_ASSERT(!B.Marks || !B.Marks->has(At));
        Seen += fillerBytes(At);
      }
    }
    SP_ASSERT(Seen == bytes());
  }

private:
  /// One class for each size below 128 bytes, then four for each doubling.
  static size_t classOf(size_t Size) {
    if (Size < 128)
      return Size / WordBytes;
    size_t Power = 63 - __builtin_clzll(Size);
    return 16 + (Power - 7) * 4 + (Size >> (Power - 2) & 3);
  }

  uintptr_t Heads[64] = {};
  uint64_t Occupied = 0;
  size_t Bytes[2] = {};
};

} // namespace seedpoint

#endif
