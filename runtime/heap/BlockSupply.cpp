#include "heap/BlockSupply.h"

#include <initializer_list>

namespace seedpoint {

static void poison(uintptr_t Begin, uintptr_t End) {
  for (uintptr_t *Word = wordAt(Begin); Word < wordAt(End); ++Word)
    *Word = PoisonWord;
}

Block *BlockSupply::take(size_t Count, bool LongLived) {
  return Protect == Protection::Fault ? Fresh.take(Count, LongLived)
                                      : Reused.take(Count);
}

bool BlockSupply::prepare(size_t Count) {
  return Protect == Protection::Fault || Reused.prepare(Count);
}

void BlockSupply::release(Block &First) {
  size_t Count = First.Count;
  if (Protect != Protection::Off) {
    uintptr_t Begin = Memory.startOf(First);
    uintptr_t End = Begin + (Count - 1) * BlockBytes + First.Used;
    Events.noteRetirement(Begin, End);
    if (Protect == Protection::Poison)
      poison(Begin, End);
  }
  Memory.setState(First, 0);
  for (Block *B = &First; B < &First + Count; ++B) {
    for (WordMap *Map :
         {B->Marks, B->Starts, B->Remembered, B->Slots, B->Targets})
      if (Map)
        Memory.Maps.release(Map);
    *B = {};
    if (Protect == Protection::Poison)
      Poisoned.add(*B, Reused);
  }
  if (Protect == Protection::Off && DelayReuse && Count == 1)
    Delayed.add(First, Reused);
  else if (Protect == Protection::Off)
    Reused.release(First, Count);
  else if (Protect == Protection::Fault)
    Fresh.release(First, Count);
}

/// The first few words stay open, for a filler and for a wide read of the
/// object before them.
void BlockSupply::retire(uintptr_t Begin, uintptr_t End) {
  if (Begin == End)
    return;
  Events.noteRetirement(Begin, End);
  if (Protect == Protection::Poison)
    return poison(Begin + WordBytes, End);
  uintptr_t Middle = least(alignUp(Begin + BlockSlack, pageSize()), End);
  poison(Begin + WordBytes, Middle);
  poison(greatest(alignDown(End, pageSize()), Middle), End);
  Fresh.closePages(Middle, End);
}

/// Fillers were retired when they were made, and may be closed.
void BlockSupply::retireObjects(uintptr_t Begin, uintptr_t End) {
  uintptr_t Run = Begin;
  for (uintptr_t At = Begin; At < End;) {
    Cell Here = cellAt(At);
    if (!Here.Object) {
      retire(Run, At);
      Run = Here.End;
    }
    At = Here.End;
  }
  retire(Run, End);
}

void BlockSupply::discardFillers(const Block &B) const {
  if (Protect != Protection::Off)
    return;
  for (uintptr_t At = Memory.startOf(B), End = At + B.Used; At < End;) {
    Cell Here = cellAt(At);
    if (!Here.Object)
      discardWholePages(At + BlockSlack, Here.End);
    At = Here.End;
  }
}

void BlockSupply::expectYoungToDie(size_t Blocks) {
  // Small collections would use up the addresses too fast.
  if (Protect == Protection::Fault && Blocks >= ChunkBlocks / 2)
    Fresh.leaveYoungChunk();
}

size_t BlockSupply::idleBlocks() const {
  return Reused.resident() + Fresh.resident() + Poisoned.size() +
         Delayed.size();
}

void BlockSupply::trim(size_t Keep) {
  Reused.trim(Keep);
  Fresh.trim(Keep);
}

} // namespace seedpoint
