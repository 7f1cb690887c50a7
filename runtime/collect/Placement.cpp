#include "collect/Placement.h"

#include <string.h>

namespace seedpoint {

/// The collector must never read what is left unfilled, and a small object is
/// not worth a second call.
static bool mayStayUnfilled(const sp_type &Type, size_t Bytes) {
  return Bytes > SP_INLINE_MAX_BYTES && !hasSlots(Type.element) && !Type.trace;
}

/// Clears part of a large object, but touches no page that is fresh from the
/// system. The start is cleared last, so it is still cached when the program
/// fills it.
static void clearLarge(const Heap &H, uintptr_t Begin, uintptr_t End) {
  while (Begin < End) {
    uintptr_t From = greatest(Begin, alignDown(End - 1, BlockBytes));
    if (H.blockOf(From).Recycled)
      memset(wordAt(From), 0, End - From);
    End = From;
  }
}

void clearRest(const Heap &H, Ref Array, size_t FilledBytes) {
  const sp_type &Type = *typeOf(Array);
  uintptr_t Begin = Array.address() + Type.head.size, End = endOf(Array);
  if (!mayStayUnfilled(Type, End - beginOf(Array)) ||
      FilledBytes >= End - Begin)
    return;
  Begin += FilledBytes;
  if (H.stateOf(Array) & Large)
    clearLarge(H, Begin, End);
  else
    memset(wordAt(Begin), 0, End - Begin);
}

Placement::Placement(const sp_type *Type, size_t Length, Elements Contents)
    : Type(Type), Length(Length), Head(headerBytesFor(Type)) {
  __uint128_t Payload =
      Type->head.size + __uint128_t(Length) * Type->element.size;
  Bytes = Payload < MaxObjectBytes ? Head + alignUp(Payload, WordBytes)
                                   : size_t(Payload >> 64 ? -1 : Payload);
  Padded = Bytes + mostPadding(Type->align);
  ClearedBytes = Contents == Elements::Unfilled && mayStayUnfilled(*Type, Bytes)
                     ? Type->head.size
                     : Bytes - Head;
}

size_t Placement::charge() const {
  if (isLarge())
    return blockBytes();
  return Padded > SP_INLINE_MAX_BYTES ? BlockBytes / (BlockCapacity / Padded)
                                      : Padded;
}

Ref Placement::place(Heap &H, Pacer &Pace, AllocationBuffer &Buffer) const {
  SP_ASSERT(!Buffer.unused() && (!Pace.bornOld() || H.YoungBlocks.empty()));
  Ref Object = isLarge() ? placeLarge(H, Pace) : placeSmall(H, Pace, Buffer);
  if (!Object)
    return Object;
  H.BytesCharged += charge();
  H.BytesSurcharged += charge() - Bytes;
  if (isLarge()) {
    Pace.noteLargeObject(charge());
    // Its run may have passed over free blocks that still have their pages.
    H.Supply.trim(Pace.blocksWanted());
  }
  Buffer.grant(H, Pace.budget());
  return Object;
}

Ref Placement::placeSmall(Heap &H, Pacer &Pace,
                          AllocationBuffer &Buffer) const {
  uintptr_t &Top = Buffer.Mutator->top;
  if (paddingAt(Top, Head, Type->align) + Bytes > Buffer.room()) {
    Buffer.seal(H);
    BlockState Generation = Pace.bornOld() ? Old : Young;
    Region Next;
    if (!H.openHole(Generation, greatest(Padded, HoleLists::SmallestForThreads),
                    Next) &&
        !(Pace.fillsSmallHoles() && H.openHole(Old, Padded, Next))) {
      Block *B =
          Pace.fitsLimit(BlockBytes) ? H.takeBlocks(1, Generation) : nullptr;
      if (!B)
        return {};
      Next = H.openBlock(*B);
      H.Supply.stock(Pace.blocksForSurvivors());
    }
    Buffer.open(Next);
  }
  size_t Padding = paddingAt(Top, Head, Type->align);
  writeFiller(Top, Padding);
  uintptr_t Begin = Top + Padding;
  Buffer.Limit = Top = Begin + Bytes;
  memset(wordAt(Begin + Head), 0, ClearedBytes);
  return writeHeaders(Begin, Type, Length);
}

Ref Placement::placeLarge(Heap &H, Pacer &Pace) const {
  size_t Count = blockBytes() / BlockBytes;
  if (!Pace.fitsLimit(blockBytes()))
    return {};
  Block *First = H.takeBlocks(Count, Large | (Pace.bornOld() ? Old : Young));
  if (!First)
    return {};
  uintptr_t Start = H.startOf(*First);
  Ref Object =
      writeHeaders(Start + paddingAt(Start, Head, Type->align), Type, Length);
  clearLarge(H, Object.address(), Object.address() + ClearedBytes);
  uintptr_t LastBlock = Start + blockBytes() - BlockBytes;
  First->Used = greatest(endOf(Object), LastBlock) - LastBlock;
  for (size_t I = 0; I < Count; ++I)
    First[I].LargeObject = Object;
  return Object;
}

} // namespace seedpoint
