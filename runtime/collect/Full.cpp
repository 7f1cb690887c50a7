// The second half of a full collection: frees, plans, updates, then moves.
//
// In a block that stays, dead objects become fillers. So every object left in
// the heap has valid slots, and a stray stack word can revive nothing stale.
#include "collect/Full.h"

#include "collect/Relocation.h"
#include "heap/ObjectTable.h"
#include "heap/RememberedSet.h"
#include "threads/AllRoots.h"

#include <initializer_list>

namespace seedpoint {
namespace {

Relocation Moves;
Vector<Block *> Survivors;
Outcome Result;

template <class Function> void forEachPin(Function Visit) {
  for (const auto *Part : {&Pins.old(), &Pins.young()})
    for (ObjectTable::Entry Pin : *Part)
      Visit(Pin.Object);
}

void releaseDeadBlocks() {
  for (auto *List : {&OldBlocks, &YoungBlocks}) {
    for (Block *B : *List) {
      uint64_t Used = B->Used, Live = B->LiveWords * WordBytes;
      if (B->LargeObject) {
        Used = B->Count * BlockBytes;
        Live = B->LiveObjects ? payloadBytes(B->LargeObject) : 0;
        Result.Freed |= !B->LiveObjects;
      } else {
        Result.Freed |= Live < Used;
      }
      Result.LiveBytes += Live;
      if (B->Untraced || List == &YoungBlocks) {
        Result.NewBytes += Used;
        Result.NewLiveBytes += Live;
      }
      if (B->LiveObjects)
        Survivors.push(B);
      else
        releaseBlocks(*B);
    }
    List->clear();
  }
}

bool isSparse(const Block &B, Compaction Rule) {
  size_t Live = B.LiveWords * WordBytes;
  if (B.HasPins)
    return false;
  if (Rule == Compaction::Tight)
    return Live < BlockCapacity / 32 * 31;
  return Live < B.Used / 4 * 3 || Live < BlockCapacity / 2;
}

/// Any move means updating every slot, which a few blocks do not repay.
bool isWorthMoving(Compaction Rule) {
  if (Rule != Compaction::Sparse)
    return true;
  size_t Gain = 0;
  for (const Block *B : Survivors)
    if (!B->LargeObject && isSparse(*B, Rule))
      Gain += BlockCapacity - B->LiveWords * WordBytes;
  return Gain >= Result.LiveBytes / 16;
}

void plan(Compaction Rule) {
  OldCursor = {};
  bool Moving = isWorthMoving(Rule);
  for (Block *B : Survivors) {
    if (Moving && !B->LargeObject &&
        (Rule == Compaction::All || isSparse(*B, Rule)) && Moves.plan(*B))
      Result.ObjectsMoved += B->LiveObjects;
    if (!B->Live->Moves || B->HasPins)
      OldBlocks.push(B);
  }
  forEachPin([](uintptr_t Object) {
    Result.ObjectsMoved -= blockOf(Object).Live->Moves;
  });
}

void updateSlots(const Block &B) {
  uintptr_t *Words = wordAt(startOf(B));
  for (const Card &C : B.Live->Cards) {
    forEachBit(C.Slots, [&](size_t I) {
      // It holds a reference, so its bits tell whether it is tagged.
      uintptr_t Tag = Words[I] & TagMask;
      Words[I] = Moves.forward(Words[I] - Tag) + Tag;
    });
    Words += 64;
  }
}

/// A root may be visited twice, and a new address may be another object's old
/// one. So this notes the slots that it has pointed into refilled blocks.
class RootUpdater {
public:
  RootUpdater() = default;
  RootUpdater(const RootUpdater &) = delete;
  RootUpdater &operator=(const RootUpdater &) = delete;
  ~RootUpdater() { Updated.release(); }

  void update(uintptr_t *Slot, unsigned Kind) {
    uintptr_t From = referent(*Slot, Kind), To = Moves.forward(From);
    if (To == From || (isRefilled(From) && Updated.find(addressOf(Slot))))
      return;
    *Slot += To - From;
    // A callback may report one local of its own for many references.
    bool Local = addressOf(Slot) > addressOf(__builtin_frame_address(0)) &&
                 addressOf(Slot) < Outer;
    if (isRefilled(To) && !Local)
      Updated.insert(addressOf(Slot)) = true;
  }

private:
  static bool isRefilled(uintptr_t Address) {
    const Liveness *L = blockOf(Address).Live;
    return L && L->Refilled;
  }

  uintptr_t Outer = addressOf(__builtin_frame_address(0));
  AddressMap<bool> Updated;
};

/// Runs after the move, so that a callback can read what it has reported.
void updateRoots(const Vector<uintptr_t> &WithOutsideSlots) {
  RootUpdater Updater;
  RootLambda Visitor([&](uintptr_t *Slot, unsigned Kind) {
    Updater.update(Slot, Kind);
    return false;
  });
  scanAllRoots(StackScan::Full, Visitor);
  TracerLambda Tracer([&](uintptr_t *Slot, unsigned Kind) {
    if (!inHeap(addressOf(Slot)))
      Updater.update(Slot, Kind);
  });
  for (uintptr_t Object : WithOutsideSlots)
    runTraceCallback(Moves.forward(Object), Tracer);
  for (ObjectTable *Table : {&Hashes, &Finalizers})
    Table->filter(/*OldToo=*/true, [](ObjectTable::Entry &E) {
      E.Object = Moves.forward(E.Object);
      return true;
    });
}

void releaseDeadCells(const Block &B) {
  size_t Words = B.Used / WordBytes;
  for (size_t End = 0, Begin;
       (Begin = B.Live->findMark(End, Words, false)) < Words;) {
    End = B.Live->findMark(Begin, Words, true);
    releaseCells(startOf(B) + Begin * WordBytes, startOf(B) + End * WordBytes);
  }
}

void finishBlock(Block &B) {
  const Liveness &L = *B.Live;
  if (L.Moves && !L.Refilled && !B.HasPins)
    return releaseBlocks(B);
  if (L.Moves && B.HasPins)
    Moves.releaseAroundPins(B);
  else if (!L.Moves && B.LiveWords * WordBytes < B.Used)
    releaseDeadCells(B);
  if (B.HasPins && !B.LargeObject) {
    discardFillers(B);
    discardTail(B);
  }
  forgetStarts(B);
  setState(B, B.LargeObject ? Old | Large : Old);
  B.HasPins = B.Untraced = B.LiveAligned = false;
  B.LiveObjects = B.LiveWords = 0;
  for (size_t I = 0; I < B.Count; ++I)
    (&B)[I].Live = nullptr;
}

} // namespace

Outcome collectFull(Compaction Rule) {
  Result = {};
  forgetRemembered();
  const Vector<uintptr_t> &WithOutsideSlots = markHeap();
  releaseDeadBlocks();
  forEachPin([](uintptr_t Object) {
    blockOf(Object).HasPins = true;
    headerOf(Object) |= StaysBit;
  });
  plan(Rule);
  forEachPin([](uintptr_t Object) { headerOf(Object) &= ~StaysBit; });

  if (Result.ObjectsMoved) {
    for (const Block *B : Survivors) {
      if (!B->LargeObject || hasSlots(*typeOf(B->LargeObject)))
        for (size_t I = 0; I < B->Count; ++I)
          updateSlots(B[I]);
      if (B->Live->Moves)
        Moves.move(*B);
    }
  }
  updateRoots(WithOutsideSlots);

  for (Block *B : Survivors)
    finishBlock(*B);
  Survivors.shrink();
  Moves.clear();
  releaseLiveness();
  promoteTables();
  return Result;
}

} // namespace seedpoint
