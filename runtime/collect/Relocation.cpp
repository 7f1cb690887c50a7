#include "collect/Relocation.h"

#include "os/Helpers.h"

#include <string.h>

namespace seedpoint {

void Relocation::recordDestination() const {
  if (Next.Top)
    H.blockOf(Next.Top).Used = Next.Top % BlockBytes;
}

Region Relocation::openDestination() {
  // A trimmed block gains pages when it is refilled, so others give theirs up.
  while (Regained >= BlockBytes &&
         Refilled + SpareBlocks + 1 < Emptied.size()) {
    Block &Spent = *Emptied[Refilled++];
    Spent.Discarded = true;
    Regained -= BlockBytes - Spent.Trimmed;
  }
  Block *B = nullptr;
  if (Refilled + SpareBlocks >= Emptied.size())
    B = H.takeBlocks(1, Old);
  if (!B) {
    SP_CHECK(Refilled < Emptied.size(),
             "out of memory in the middle of a collection");
    B = Emptied[Refilled++];
    B->Refilled = B->Busy = true;
    B->Used = 0;
    Regained += B->Trimmed;
    H.reclaimTail(*B);
    H.OldBlocks.push(B);
  }
  Destinations.push(B);
  return H.openBlock(*B);
}

void Relocation::place(size_t Rank, size_t Bytes, size_t Padding,
                       uintptr_t To) {
  auto Words = uint16_t(Bytes / WordBytes);
  if (Rank && Segments.back().To + Segments.back().Words * WordBytes == To)
    Segments.back().Words += Words;
  else
    Segments.push({uint16_t(Rank), Words, uint32_t(Padding), To});
}

namespace {

/// A cell's first word, and the live words before it.
struct Cut {
  size_t Index = 0, Rank = 0;
};

/// A cut with at most so many live words before it. It reads only bitmaps, and
/// so may fall well short.
Cut findCut(const Block &B, size_t MostWords) {
  Cut Last;
  for (size_t I = 0, Rank = 0; I < WordMap::Length; ++I) {
    uint64_t Live = B.Marks->Bits[I];
    if ((Rank += countBits(Live)) > MostWords)
      break;
    uint64_t AfterGap = ~(Live << 1 | 1),
             Known = B.Starts ? B.Starts->Bits[I] : 0;
    if (uint64_t Starts = Live & (AfterGap | Known)) {
      size_t Bit = 63 - __builtin_clzll(Starts);
      Last = {64 * I + Bit, Rank - countBits(Live >> Bit)};
    }
  }
  return Last;
}

} // namespace

void Relocation::placeObjects(const Block &B) {
  bool OneByOne = B.LiveAligned || B.HasPins || H.Events.IsOpen;
  uintptr_t Start = H.startOf(B);
  auto [Index, Rank] = OneByOne || B.LiveWords * WordBytes <= Next.room()
                           ? Cut()
                           : findCut(B, Next.room() / WordBytes);
  if (Rank)
    place(0, Rank * WordBytes, 0, Next.Top);
  Next.Top += Rank * WordBytes;
  while (Rank < B.LiveWords) {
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
      if (paddingAt(Next.Top, Head, Type->align) + Bytes > Next.room()) {
        recordDestination();
        Next = openDestination();
      }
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
}

bool Relocation::plan(Block &B) {
  // The objects fitted one block before, so they need at most one more now.
  if (Refilled == Emptied.size() && !H.Supply.prepare(1))
    return false;
  size_t FirstSegment = Segments.size();
  // Finding where to part a nearly full block would mean reading half of it.
  if (B.LiveWords > BlockWords / 32 * 31 && !B.LiveAligned && !B.HasPins) {
    Region Unfilled = Next;
    Next = openDestination();
    placeObjects(B);
    Next = Unfilled;
  } else {
    placeObjects(B);
  }
  fillTargets(B, FirstSegment);
  Steps.push({&B, FirstSegment});
  // Under protection, what is emptied must stay empty.
  if (!B.HasPins && H.Supply.Protect == Protection::Off)
    Emptied.push(&B);
  return true;
}

void Relocation::keep(Block &First) {
  for (Block *B = &First; B < &First + First.Count; ++B)
    if (B->Slots)
      Steps.push({B, 0});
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

/// A slot is updated in three stages, some slots apart. Each fetches what the
/// next will read: its target's block, and then that block's two maps.
void Relocation::updateSlots(const Step *First, const Step *End) const {
  constexpr size_t Apart = 16, Depth = 4 * Apart;
  const BlockTable Table = H;
  // These words hold references, so their bits tell whether they are tagged.
  const uint64_t TagMask = H.Tags.Mask;
  uintptr_t None = 0, *Waiting[Depth];
  for (uintptr_t *&Word : Waiting)
    Word = &None;
  size_t Count = 0;
  auto Advance = [&](uintptr_t *Word) __attribute__((always_inline)) {
    Waiting[Count % Depth] = Word;
    __builtin_prefetch(Word, 1);
    if (uintptr_t Target = *Waiting[(Count - Apart) % Depth] & ~TagMask;
        Table.contains(Target))
      __builtin_prefetch(&Table.blockOf(Target));
    if (uintptr_t Target = *Waiting[(Count - 2 * Apart) % Depth] & ~TagMask;
        Table.contains(Target)) {
      const Block &B = Table.blockOf(Target);
      size_t Offset = wordIndex(Target) / 8;
      __builtin_prefetch(wordAt(addressOf(B.Marks) + Offset));
      __builtin_prefetch(wordAt(addressOf(B.Targets) + Offset));
    }
    Word = Waiting[(Count++ - 3 * Apart) % Depth];
    uintptr_t Tag = *Word & TagMask;
    *Word = forward(*Word - Tag) + Tag;
  };
  for (; First < End; ++First)
    if (const Block &B = *First->Source; B.Slots)
      B.Slots->forEachWord(Table.startOf(B),
                           [&](uintptr_t At) __attribute__((always_inline)) {
                             Advance(wordAt(At));
                           });
  for (size_t I = 0; I < 3 * Apart; ++I)
    Advance(&None);
}

void Relocation::move(const Step &Planned) const {
  Block &B = *Planned.Source;
  size_t Segment = Planned.FirstSegment;
  const uintptr_t *From = wordAt(H.startOf(B));
  const uint64_t *Marks = B.Marks->Bits;
  for (size_t Rank = 0, Index = 0; Rank < B.LiveWords;) {
    const auto &S = Segments[Segment++];
    SP_ASSERT(S.Rank == Rank);
    // Only a block that comes earlier in the plan is waited for.
    for (Backoff Pause;
         __atomic_load_n(&H.blockOf(S.To).Busy, __ATOMIC_ACQUIRE);)
      Pause.wait();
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
  if (B.Discarded)
    discardWholePages(H.startOf(B), H.startOf(B) + BlockBytes);
  __atomic_store_n(&B.Busy, false, __ATOMIC_RELEASE);
}

void Relocation::run(size_t Helpers) {
  constexpr size_t StepsAtOnce = 8;
  size_t Taken = 0;
  runWithHelpers(Helpers, [&] {
    for (;;) {
      size_t First = __atomic_fetch_add(&Taken, StepsAtOnce, __ATOMIC_RELAXED);
      size_t End = least(First + StepsAtOnce, Steps.size());
      if (First >= End)
        return;
      updateSlots(Steps.begin() + First, Steps.begin() + End);
      for (size_t I = First; I < End; ++I)
        if (Steps[I].Source->Targets)
          move(Steps[I]);
    }
  });
}

void Relocation::clear() {
  Next = {};
  Segments.shrink();
  Destinations.shrink();
  Emptied.shrink();
  Steps.shrink();
  Refilled = Regained = 0;
}

} // namespace seedpoint
