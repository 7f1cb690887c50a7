// Arithmetic on sizes, and bitmaps held in arrays of words.
#ifndef SEEDPOINT_BASE_BITS_H
#define SEEDPOINT_BASE_BITS_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

constexpr uint64_t least(uint64_t A, uint64_t B) { return A < B ? A : B; }
constexpr uint64_t greatest(uint64_t A, uint64_t B) { return A > B ? A : B; }

/// The unit is a power of two.
constexpr uint64_t alignDown(uint64_t Value, uint64_t Unit) {
  return Value & ~(Unit - 1);
}
constexpr uint64_t alignUp(uint64_t Value, uint64_t Unit) {
  return alignDown(Value + Unit - 1, Unit);
}

constexpr uint64_t bit(size_t Index) { return uint64_t(1) << Index % 64; }
inline bool testBit(const uint64_t *Map, size_t Index) {
  return Map[Index / 64] & bit(Index);
}
inline void setBit(uint64_t *Map, size_t Index) {
  Map[Index / 64] |= bit(Index);
}
inline void clearBit(uint64_t *Map, size_t Index) {
  Map[Index / 64] &= ~bit(Index);
}

/// Count is at least 1. WordAt gives a word of the bitmap by its index.
template <class Function>
[[gnu::always_inline]] inline void setBitsIn(Function WordAt, size_t First,
                                             size_t Count) {
  size_t Index = First / 64, Shift = First % 64;
  for (; Shift + Count > 64; Count -= 64 - Shift, Shift = 0)
    WordAt(Index++) |= ~uint64_t(0) << Shift;
  WordAt(Index) |= ~uint64_t(0) >> (64 - Count) << Shift;
}
inline void setBits(uint64_t *Map, size_t First, size_t Count) {
  setBitsIn([=](size_t I) -> uint64_t & { return Map[I]; }, First, Count);
}

/// The first index in [From, End) whose bit is Wanted, or End.
template <class Function>
size_t findBitIn(Function WordAt, size_t From, size_t End, bool Wanted) {
  for (; From < End; From = alignDown(From, 64) + 64) {
    uint64_t Word =
        (Wanted ? WordAt(From / 64) : ~WordAt(From / 64)) >> From % 64;
    if (Word)
      return least(From + __builtin_ctzll(Word), End);
  }
  return End;
}
inline size_t findBit(const uint64_t *Map, size_t From, size_t End,
                      bool Wanted) {
  return findBitIn([=](size_t I) { return Map[I]; }, From, End, Wanted);
}

template <class Function>
[[gnu::always_inline]] inline void forEachBit(uint64_t Word, Function Visit) {
  for (; Word; Word &= Word - 1)
    Visit(size_t(__builtin_ctzll(Word)));
}

/// Spelt out, since for baseline x86-64 gcc's builtin is a library call.
constexpr unsigned countBits(uint64_t Word) {
  Word -= Word >> 1 & 0x5555555555555555;
  Word = (Word & 0x3333333333333333) + (Word >> 2 & 0x3333333333333333);
  return ((Word + (Word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

} // namespace seedpoint

#endif
