#include "collect/Relocation.h"

#include <string.h>

namespace seedpoint {

void Relocation::recordDestination() const {
  if (Next.Top)
    H.blockOf(Next.Top).Used = Next.Top % BlockBytes;
}

void Relocation::openDestination() {
  recordDestination();
  Block *B;
  if (Refilled < Emptied.size()) {
    B = Emptied[Refilled++];
    B->Refilled = true;
    B->Used = 0;
    H.reclaimTail(*B);
    H.OldBlocks.push(B);
  } else {
    B = H.takeBlocks(1, Old);
    SP_CHECK(B, "out of memory in the middle of a collection");
  }
  Destinations.push(B);
  Next = H.openBlock(*B);
}

void Relocation::place(size_t Rank, size_t Bytes, size_t Padding,
                       uintptr_t To) {
  auto Words = uint16_t(Bytes / WordBytes);
  if (Rank && Segments.back().To + Segments.back().Words * WordBytes == To)
    Segments.back().Words += Words;
  else
    Segments.push({uint16_t(Rank), Words, uint32_t(Padding), To});
}

bool Relocation::plan(Block &B) {
  // The objects fitted one block before, so they need at most one more now.
  if (Refilled == Emptied.size() && !H.Supply.prepare(1))
    return false;
  size_t FirstSegment = Segments.size();
  bool OneByOne = B.LiveAligned || B.HasPins || H.Events.IsOpen;
  uintptr_t Start = H.startOf(B);
  for (size_t Rank = 0, Index = 0; Rank < B.LiveWords;) {
    size_t Rest = (B.LiveWords - Rank) * WordBytes;
    if (!OneByOne && Rest <= Next.room()) {
      place(Rank, Rest, 0, Next.Top);
      Next.Top += Rest;
      break;
    }
    Index = findBit(B.Marks->Bits, Index, BlockWords, true);
    uintptr_t At = Start + Index * WordBytes;
    Cell Here = cellAt(At);
    size_t Head = Here.Object.address() - At, Bytes = Here.End - At;
    if (headerOf(Here.Object) & PinnedBit) {
      place(Rank, Bytes, 0, At);
    } else {
      const sp_type *Type = typeOf(Here.Object);
      if (paddingAt(Next.Top, Head, Type->align) + Bytes > Next.room())
        openDestination();
      size_t Padding = paddingAt(Next.Top, Head, Type->align);
      uintptr_t To = Next.Top + Padding;
      place(Rank, Bytes, Padding, To);
      Next.Top = To + Bytes;
      H.Events.noteMove(Here.Object, Ref(To + Head), Bytes, Type);
    }
    Rank += Bytes / WordBytes;
    Index += Bytes / WordBytes;
  }
  recordDestination();
  fillTargets(B, FirstSegment);
  // Under protection, what is emptied must stay empty.
  if (!B.HasPins && H.Supply.Protect == Protection::Off)
    Emptied.push(&B);
  return true;
}

void Relocation::fillTargets(Block &B, size_t FirstSegment) const {
  H.Maps.release(B.Starts);
  B.Targets = H.Maps.take();
  size_t Rank = 0, Index = FirstSegment;
  for (size_t I = 0; I < WordMap::Length; ++I) {
    if (!B.Marks->Bits[I])
      continue;
    while (Segments[Index].endRank() <= Rank)
      ++Index;
    const Segment &S = Segments[Index];
    size_t EndRank = Rank + countBits(B.Marks->Bits[I]);
    B.Targets->Bits[I] = EndRank <= S.endRank()
                             ? S.To + (Rank - S.Rank) * WordBytes
                             : (Index * BlockWords + Rank) << 1 | Split;
    Rank = EndRank;
  }
  SP_ASSERT(Rank == B.LiveWords);
}

uintptr_t Relocation::findSplit(uintptr_t To, size_t Before) const {
  const Segment *S = &Segments[(To >> 1) / BlockWords];
  size_t Rank = (To >> 1) % BlockWords + Before;
  while (S->endRank() <= Rank)
    ++S;
  return S->To + (Rank - S->Rank) * WordBytes;
}

void Relocation::move(const Block &B) {
  const uintptr_t *From = wordAt(H.startOf(B));
  const uint64_t *Marks = B.Marks->Bits;
  for (size_t Rank = 0, Index = 0; Rank < B.LiveWords;) {
    const Segment &S = Segments[SegmentsMoved++];
    SP_ASSERT(S.Rank == Rank);
    writeFiller(S.To - S.Padding, S.Padding);
    uintptr_t *To = wordAt(S.To);
    for (size_t Left = S.Words; Left;) {
      Index = findBit(Marks, Index, BlockWords, true);
      size_t End = least(Index + Left, BlockWords);
      size_t Words = findBit(Marks, Index, End, false) - Index;
      if (To != From + Index)
        memcpy(To, From + Index, Words * WordBytes);
      To += Words;
      Index += Words;
      Left -= Words;
    }
    Rank = S.endRank();
  }
}

void Relocation::clear() {
  Next = {};
  Segments.shrink();
  Destinations.shrink();
  Emptied.shrink();
  SegmentsMoved = Refilled = 0;
}

} // namespace seedpoint
