#ifndef SEEDPOINT_HEAP_STARTS_H
#define SEEDPOINT_HEAP_STARTS_H

#include "heap/Space.h"

namespace seedpoint {

/// Whether an address in block B is surely an object's start. That spares most
/// slots a search, in a program where any might point into an object.
inline bool isKnownStart(const Block &B, uintptr_t Address) {
  if (!B.Starts || Address % WordBytes || Address % BlockBytes < 2 * WordBytes)
    return false;
  // A header, or what has replaced one, has this bit clear. A filler has it
  // set.
  constexpr uintptr_t NoHeader = SP_LENGTH_TAG & FillerTag;
  if (B.Starts->has(Address - WordBytes))
    return !(wordAt(Address)[-1] & NoHeader);
  return B.Starts->has(Address - 2 * WordBytes) &&
         (wordAt(Address)[-2] & CellTagMask) == SP_LENGTH_TAG;
}

/// The header, if Pointer is an object's start. It need not be aligned.
inline uintptr_t wordBefore(Ref Pointer) {
  uintptr_t Word;
  __builtin_memcpy(&Word, wordAt(Pointer.address() - WordBytes), sizeof Word);
  return Word;
}

/// A quicker isKnownStart, if the word before the address is known to have the
/// value of a header.
inline bool isKnownStart(const Block &B, uintptr_t Address, uintptr_t Header) {
  if (!B.Starts || Address % WordBytes)
    return false;
  if (!(Header & SP_HEADER_ARRAY))
    return B.Starts->has(Address - WordBytes);
  return B.Starts->has(Address - 2 * WordBytes) &&
         (wordAt(Address)[-2] & CellTagMask) == SP_LENGTH_TAG;
}

/// Readies young blocks for findObject, in a collection that will search most
/// of them. No region in them may be open.
///
/// Reading a block is a chain of loads: a header gives a size, which gives the
/// next header. Several blocks read in step take little longer than one.
class StartIndexer {
public:
  /// Call before each search of a young block.
  void prepare(Space &Memory, uintptr_t Address) {
    if (const Block &B = Memory.blockOf(Address);
        !B.Starts && !B.LargeObject && ++Searched > FewBlocks)
      indexAround(Memory, B);
  }

private:
  /// While so few have been searched, their neighbours probably will not be.
  static constexpr size_t FewBlocks = 8;

  static void indexAround(Space &Memory, const Block &Wanted);

  size_t Searched = 0;
};

} // namespace seedpoint

#endif
