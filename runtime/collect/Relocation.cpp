#include "collect/Relocation.h"

#include <string.h>

namespace seedpoint {

void Relocation::openDestination() {
  OldCursor.record();
  Block *Next;
  if (Refilled < Emptied.size()) {
    Next = Emptied[Refilled++];
    Next->Live->Refilled = true;
    OldBlocks.push(Next);
  } else {
    Next = takeBlocks(1, Old);
    SP_CHECK(Next, "out of memory in the middle of a collection");
  }
  OldCursor.open(*Next);
}

void Relocation::place(Liveness &L, size_t Rank, size_t Padding, uintptr_t To) {
  if (L.SegmentCount &&
      Segments.back().To + (Rank - Segments.back().Rank) * WordBytes == To)
    return;
  Segments.push({uint32_t(Rank), uint32_t(Padding), To});
  ++L.SegmentCount;
}

bool Relocation::plan(Block &B) {
  // The objects fitted one block before, so they need at most one more now.
  if (Refilled == Emptied.size() && !prepareBlocks(1))
    return false;
  Liveness &L = *B.Live;
  L.Moves = true;
  L.FirstSegment = Segments.size();
  for (size_t I = 1; I < BlockWords / 64; ++I)
    L.Before[I] = L.Before[I - 1] + countBits(L.Marks.Bits[I - 1]);

  bool OneByOne = L.Aligned || B.HasPins || MovedObserver;
  uintptr_t Start = startOf(B);
  for (size_t Rank = 0, Index = 0; Rank < L.Words;) {
    size_t Rest = (L.Words - Rank) * WordBytes;
    if (!OneByOne && Rest <= OldCursor.room()) {
      place(L, Rank, 0, OldCursor.Top);
      OldCursor.Top += Rest;
      break;
    }
    Index = findBit(L.Marks.Bits, Index, BlockWords, true);
    uintptr_t At = Start + Index * WordBytes;
    Cell Here = cellAt(At);
    size_t Head = Here.Object - At, Bytes = Here.End - At;
    if (headerOf(Here.Object) & StaysBit) {
      place(L, Rank, 0, At);
    } else {
      const sp_type *Type = typeOf(Here.Object);
      if (paddingAt(OldCursor.Top, Head, Type->align) + Bytes >
          OldCursor.room())
        openDestination();
      size_t Padding = paddingAt(OldCursor.Top, Head, Type->align);
      uintptr_t To = OldCursor.Top + Padding;
      place(L, Rank, Padding, To);
      OldCursor.Top = To + Bytes;
      if (MovedObserver)
        MovedObserver(Here.Object, To + Head, Bytes, Type);
    }
    Rank += Bytes / WordBytes;
    Index += Bytes / WordBytes;
  }
  OldCursor.record();
  // Under protection, what is emptied must stay empty.
  if (!B.HasPins && Protect == Protection::Off)
    Emptied.push(&B);
  return true;
}

size_t Relocation::segmentEnd(const Liveness &L, size_t Index) const {
  return Index + 1 < L.SegmentCount ? Segments[L.FirstSegment + Index + 1].Rank
                                    : L.Words;
}

void Relocation::move(const Block &B) const {
  const Liveness &L = *B.Live;
  const uintptr_t *From = wordAt(startOf(B));
  size_t Index = 0;
  for (size_t I = 0; I < L.SegmentCount; ++I) {
    const Segment &S = Segments[L.FirstSegment + I];
    writeFiller(S.To - S.Padding, S.Padding);
    uintptr_t *To = wordAt(S.To);
    for (size_t Left = segmentEnd(L, I) - S.Rank; Left;) {
      Index = findBit(L.Marks.Bits, Index, BlockWords, true);
      size_t End = least(Index + Left, BlockWords);
      size_t Words = findBit(L.Marks.Bits, Index, End, false) - Index;
      if (To != From + Index)
        memcpy(To, From + Index, Words * WordBytes);
      To += Words;
      Index += Words;
      Left -= Words;
    }
  }
}

void Relocation::releaseAroundPins(const Block &B) const {
  const Liveness &L = *B.Live;
  uintptr_t Gap = startOf(B);
  for (size_t I = 0; I < L.SegmentCount; ++I) {
    const Segment &S = Segments[L.FirstSegment + I];
    if (&blockOf(S.To) != &B)
      continue;
    releaseCells(Gap, S.To);
    Gap = S.To + (segmentEnd(L, I) - S.Rank) * WordBytes;
  }
  releaseCells(Gap, startOf(B) + B.Used);
}

void Relocation::clear() {
  Segments.shrink();
  Emptied.shrink();
  Refilled = 0;
}

} // namespace seedpoint
