#include "collect/Placement.h"

#include <string.h>

namespace seedpoint {

Placement::Placement(const sp_type *Type, size_t Length)
    : Type(Type), Length(Length), Head(headerBytesFor(Type)) {
  __uint128_t Payload =
      Type->head.size + __uint128_t(Length) * Type->element.size;
  Bytes = Payload < MaxObjectBytes ? Head + alignUp(Payload, WordBytes)
                                   : size_t(Payload >> 64 ? -1 : Payload);
  Padded = Bytes + mostPadding(Type->align);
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
  memset(wordAt(Begin), 0, Bytes);
  return writeHeaders(Begin, Type, Length);
}

Ref Placement::placeLarge(Heap &H, Pacer &Pace) const {
  size_t Count = blockBytes() / BlockBytes;
  if (!Pace.fitsLimit(blockBytes()))
    return {};
  Block *First =
      H.takeBlocks(Count, Large | (Pace.bornOld() ? Old : Young), Padded);
  if (!First)
    return {};
  uintptr_t Start = H.startOf(*First);
  Ref Object =
      writeHeaders(Start + paddingAt(Start, Head, Type->align), Type, Length);
  uintptr_t LastBlock = Start + blockBytes() - BlockBytes;
  First->Used = greatest(endOf(Object), LastBlock) - LastBlock;
  for (size_t I = 0; I < Count; ++I)
    First[I].LargeObject = Object;
  return Object;
}

} // namespace seedpoint
