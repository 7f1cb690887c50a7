#include "collect/Relocation.h"

#include <string.h>

namespace seedpoint {

void Relocation::openDestination() {
  OldCursor.record();
  Block *Next;
  if (Refilled < Emptied.size()) {
    Next = Emptied[Refilled++];
    Next->Live->Refilled = true;
    reclaimTail(*Next);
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

  bool OneByOne = B.LiveAligned || B.HasPins || MovedObserver;
  uintptr_t Start = startOf(B);
  for (size_t Rank = 0, Index = 0; Rank < B.LiveWords;) {
    size_t Rest = (B.LiveWords - Rank) * WordBytes;
    if (!OneByOne && Rest <= OldCursor.room()) {
      place(L, Rank, 0, OldCursor.Top);
      OldCursor.Top += Rest;
      break;
    }
    Index = L.findMark(Index, BlockWords, true);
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
  directCards(B);
  // Under protection, what is emptied must stay empty.
  if (!B.HasPins && Protect == Protection::Off)
    Emptied.push(&B);
  return true;
}

size_t Relocation::segmentEnd(const Block &B, size_t Index) const {
  const Liveness &L = *B.Live;
  return Index + 1 < L.SegmentCount ? Segments[L.FirstSegment + Index + 1].Rank
                                    : B.LiveWords;
}

void Relocation::directCards(const Block &B) const {
  size_t Rank = 0, Index = 0;
  for (Card &C : B.Live->Cards) {
    if (!C.Marks)
      continue;
    while (segmentEnd(B, Index) <= Rank)
      ++Index;
    const Segment &S = Segments[B.Live->FirstSegment + Index];
    size_t Next = Rank + countBits(C.Marks);
    C.To = Next <= segmentEnd(B, Index)
               ? S.To + (Rank - S.Rank) * WordBytes
               : (Index * BlockWords + Rank) << 1 | Split;
    Rank = Next;
  }
}

uintptr_t Relocation::findSplit(const Liveness &L, uintptr_t To,
                                size_t Before) const {
  size_t Index = (To >> 1) / BlockWords, Rank = (To >> 1) % BlockWords + Before;
  const Segment *Own = &Segments[L.FirstSegment];
  while (Index + 1 < L.SegmentCount && Own[Index + 1].Rank <= Rank)
    ++Index;
  return Own[Index].To + (Rank - Own[Index].Rank) * WordBytes;
}

void Relocation::move(const Block &B) const {
  const Liveness &L = *B.Live;
  const uintptr_t *From = wordAt(startOf(B));
  size_t Index = 0;
  for (size_t I = 0; I < L.SegmentCount; ++I) {
    const Segment &S = Segments[L.FirstSegment + I];
    writeFiller(S.To - S.Padding, S.Padding);
    uintptr_t *To = wordAt(S.To);
    for (size_t Left = segmentEnd(B, I) - S.Rank; Left;) {
      Index = L.findMark(Index, BlockWords, true);
      size_t End = least(Index + Left, BlockWords);
      size_t Words = L.findMark(Index, End, false) - Index;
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
    Gap = S.To + (segmentEnd(B, I) - S.Rank) * WordBytes;
  }
  releaseCells(Gap, startOf(B) + B.Used);
}

void Relocation::clear() {
  Segments.shrink();
  Emptied.shrink();
  Refilled = 0;
}

} // namespace seedpoint
