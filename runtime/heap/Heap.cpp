#include "heap/Heap.h"

#include "heap/FreeBlocks.h"
#include "heap/FreshBlocks.h"
#include "schedule/Schedule.h"

namespace seedpoint {
namespace {

FreeBlocks Reused;
FreshBlocks Fresh;

/// Freed blocks wait here, oldest first out.
template <size_t Depth> class Quarantine {
public:
  void add(const Block &B) {
    const Block *&Place = RecentLog[Next++ % Depth];
    if (Place)
      Reused.release(*Place, 1);
    Place = &B;
  }
  size_t size() const { return least(Next, Depth); }

private:
  const Block *RecentLog[Depth] = {};
  size_t Next = 0;
};

/// If poisoned blocks were reused at once, a stale pointer would find a new,
/// valid object in place of the poison.
Quarantine<256> Poisoned;
Quarantine<32> Delayed;

void poison(uintptr_t Begin, uintptr_t End) {
  for (uintptr_t *Word = wordAt(Begin); Word < wordAt(End); ++Word)
    *Word = PoisonWord;
}

void discardWholePages(uintptr_t Begin, uintptr_t End) {
  Begin = alignUp(Begin, pageSize());
  End = alignDown(End, pageSize());
  if (Begin < End)
    discardPages(Begin, End - Begin);
}

void announce(uintptr_t Begin, uintptr_t End) {
  if (RetiredObserver && Begin < End)
    RetiredObserver(Begin, End - Begin);
}

/// The first word is left alone, since a filler may go there.
void retireCells(uintptr_t Begin, uintptr_t End) {
  if (Begin == End)
    return;
  announce(Begin, End);
  Begin += WordBytes;
  if (Protect == Protection::Poison)
    return poison(Begin, End);
  uintptr_t Middle = least(alignUp(Begin, pageSize()), End);
  poison(Begin, Middle);
  poison(greatest(alignDown(End, pageSize()), Middle), End);
  Fresh.closePages(Begin, End);
}

} // namespace

Block *takeBlocks(size_t Count, uint8_t State) {
  Block *First = Protect == Protection::Fault
                     ? Fresh.take(Count, State & (Old | Large))
                     : Reused.take(Count, State & Large);
  if (!First)
    return nullptr;
  First->Count = Count;
  setState(*First, State);
  (State & Old ? OldBlocks : YoungBlocks).push(First);
  BlocksInUse += Count;
  return First;
}

bool prepareBlocks(size_t Count) {
  return Protect == Protection::Fault || Reused.prepare(Count);
}

void releaseBlocks(Block &First) {
  size_t Count = First.Count;
  if (Protect != Protection::Off) {
    uintptr_t Begin = startOf(First), Object = First.LargeObject;
    uintptr_t End = Object ? Object + payloadBytes(Object) : Begin + First.Used;
    announce(Begin, End);
    if (Protect == Protection::Poison)
      poison(Begin, End);
  }
  setState(First, 0);
  BlocksInUse -= Count;
  reclaimTail(First);
  for (Block *B = &First; B < &First + Count; ++B) {
    releaseWordMap(B->Starts);
    releaseWordMap(B->Remembered);
    *B = {};
    if (Protect == Protection::Poison)
      Poisoned.add(*B);
  }
  if (Protect == Protection::Off && DelayReuse && Count == 1)
    Delayed.add(First);
  else if (Protect == Protection::Off)
    Reused.release(First, Count);
  else if (Protect == Protection::Fault)
    Fresh.release(First, Count);
}

void releaseCells(uintptr_t Begin, uintptr_t End) {
  if (Protect != Protection::Off) {
    // Fillers were retired when they were made, and may be closed.
    uintptr_t Run = Begin;
    for (uintptr_t At = Begin; At < End;) {
      Cell Here = cellAt(At);
      if (!Here.Object) {
        retireCells(Run, At);
        Run = Here.End;
      }
      At = Here.End;
    }
    retireCells(Run, End);
  }
  writeFiller(Begin, End - Begin);
}

void discardTail(Block &B) {
  // A schedule may cut a block short at every pin. That must not exhaust a heap
  // in which the pins would have shared a page.
  constexpr size_t UsualPageBytes = 4096;
  bool Exact = schedule::settings().Schedule != Policy::None;
  size_t Tail = BlockBytes - (Exact ? B.Used : alignUp(B.Used, UsualPageBytes));
  if (Tail == B.Spared)
    return;
  discardWholePages(startOf(B) + B.Used, startOf(B) + BlockBytes);
  BytesSpared += Tail - B.Spared;
  B.Spared = Tail;
}

void reclaimTail(Block &B) {
  BytesSpared -= B.Spared;
  B.Spared = 0;
}

void discardFillers(const Block &B) {
  if (Protect != Protection::Off)
    return;
  for (uintptr_t At = startOf(B), End = At + B.Used; At < End;) {
    Cell Here = cellAt(At);
    if (!Here.Object)
      discardWholePages(At + WordBytes,
                        Here.End < End ? Here.End : startOf(B) + BlockBytes);
    At = Here.End;
  }
}

void expectYoungToDie() {
  // Small collections would use up the addresses too fast.
  if (Protect == Protection::Fault && YoungBlocks.size() >= ChunkBlocks / 2)
    Fresh.leaveYoungChunk();
}

void finishReleases() { Fresh.finishCollection(); }

void trimFreeBlocks(size_t Keep) {
  Reused.trim(Keep);
  Fresh.trim(Keep);
}

size_t committedBytes() {
  return (BlocksInUse + Reused.resident() + Fresh.resident() + Poisoned.size() +
          Delayed.size()) *
         BlockBytes;
}

} // namespace seedpoint
