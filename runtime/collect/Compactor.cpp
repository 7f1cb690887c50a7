#include "collect/Compactor.h"

#include <initializer_list>

namespace seedpoint {
namespace {

bool isSparse(const Block &B, Compaction Rule) {
  size_t Live = B.LiveWords * WordBytes;
  if (B.HasPins)
    return false;
  if (Rule == Compaction::Tight)
    return Live < BlockCapacity / 32 * 31;
  return Live < size_t(B.Used) / 4 * 3 || Live < BlockCapacity / 2;
}

/// A root may be visited twice, and a new address may be another object's old
/// one. So this notes the slots that it has pointed into refilled blocks.
class RootUpdater {
public:
  RootUpdater(const Heap &H, const Relocation &Moves) : H(H), Moves(Moves) {}
  RootUpdater(const RootUpdater &) = delete;
  RootUpdater &operator=(const RootUpdater &) = delete;
  ~RootUpdater() { Updated.release(); }

  void update(Slot Root) {
    uintptr_t At = Root.address();
    if (Root.isAmbiguous() || isTracedField(At))
      return;
    uintptr_t From = Root.target(H.Tags), To = Moves.forward(From);
    if (To == From || (H.blockOf(From).Refilled && wasUpdated(At)))
      return;
    *wordAt(At) += To - From;
    // A callback may report one local of its own for many references.
    bool Local = At > addressOf(__builtin_frame_address(0)) && At < Outer;
    if (H.blockOf(To).Refilled && !Local)
      Updated.insert(groupOf(At)) |= bit(At / WordBytes);
  }

private:
  /// A root may lie in a pinned object, as a result that is built in place
  /// does. It has then been updated with the object's other slots.
  bool isTracedField(uintptr_t At) const {
    const WordMap *Slots = H.contains(At) ? H.blockOf(At).Slots : nullptr;
    return Slots && Slots->has(At);
  }

  /// Roots mostly come in arrays, so one entry has a bit for each of 64.
  static uintptr_t groupOf(uintptr_t At) { return At / (64 * WordBytes); }
  bool wasUpdated(uintptr_t At) const {
    const uint64_t *Group = Updated.find(groupOf(At));
    return Group && *Group & bit(At / WordBytes);
  }

  const Heap &H;
  const Relocation &Moves;
  uintptr_t Outer = addressOf(__builtin_frame_address(0));
  AddressMap<uint64_t> Updated;
};

} // namespace

void Compactor::releaseDeadBlocks() {
  for (Vector<Block *> *List : {&H.OldBlocks, &H.YoungBlocks}) {
    for (Block *B : *List) {
      Result.Freed |=
          B->LargeObject ? !B->LiveWords : B->LiveWords * WordBytes < B->Used;
      if (B->LiveWords) {
        H.makeOld(*B);
        Survivors.push(B);
      } else {
        H.releaseBlocks(*B);
      }
    }
    List->clear();
  }
}

/// Any move means updating every slot, which a few blocks do not repay.
bool Compactor::isWorthMoving(Compaction Rule) const {
  if (Rule != Compaction::Sparse)
    return true;
  size_t Gain = 0;
  for (const Block *B : Survivors)
    if (!B->LargeObject && isSparse(*B, Rule))
      Gain += BlockCapacity - B->LiveWords * WordBytes;
  return Gain >= Marks.bytesTraced() / 16;
}

void Compactor::plan(Compaction Rule) {
  H.Pins.forEachObject([&](Ref Object) {
    H.blockOf(Object).HasPins = true;
    headerOf(Object) |= PinnedBit;
  });
  bool Moving = isWorthMoving(Rule);
  // An aligned object may need an entry of its own in the plan, which must not
  // take the process past the heap's limit.
  size_t MostPlanBytes = H.blockBytes() / 64 + ChunkBytes / 2;
  for (Block *B : Survivors) {
    Moving &= Rule == Compaction::All || Moves.planBytes() < MostPlanBytes;
    if (Moving && !B->LargeObject &&
        (Rule == Compaction::All || isSparse(*B, Rule)) && Moves.plan(*B))
      Result.ObjectsMoved += B->LiveObjects;
    else
      Moves.keep(*B);
    if (!B->Targets || B->HasPins)
      H.OldBlocks.push(B);
  }
  H.Pins.forEachObject([&](Ref Object) {
    Result.ObjectsMoved -= H.blockOf(Object).Targets != nullptr;
    headerOf(Object) &= ~PinnedBit;
  });
}

/// Runs after the move, so that a callback can read what it has reported.
void Compactor::updateRoots(const Vector<Ref> &WithOutsideSlots) {
  RootUpdater Updater(H, Moves);
  RootLambda Visitor([&](uintptr_t *Word, unsigned Kind) {
    Updater.update(Slot(Word, Kind));
    return false;
  });
  Roots.scan(StackScan::Full, Visitor);
  TracerLambda Tracer([&](Slot Place) {
    if (!H.contains(Place.address()))
      Updater.update(Place);
  });
  for (Ref Object : WithOutsideSlots)
    runTraceCallback(Ref(Moves.forward(Object.address())), Tracer);
  for (ObjectTable *Table : {&H.Hashes, &H.Finalizers})
    Table->filter(/*OldToo=*/true, [&](ObjectTable::Entry &E) {
      E.Object = Ref(Moves.forward(E.Object.address()));
      return true;
    });
}

/// Makes the marks say where the objects are now, for the sweep.
void Compactor::markWhatIsLeft() {
  for (Block *B : Survivors) {
    if (B->Targets && !B->Refilled && !B->HasPins) {
      H.releaseBlocks(*B);
      continue;
    }
    if (B->Targets) {
      *B->Marks = {};
      B->LiveWords = 0;
    }
    for (size_t I = 0; I < B->Count; ++I)
      H.Maps.release(B[I].Slots);
    B->LiveAligned = B->Refilled = false;
  }
  for (Block *B : Moves.destinations())
    B->mark(H.startOf(*B), H.startOf(*B) + B->Used);
  H.Pins.forEachObject([&](Ref Object) {
    if (Block &B = H.blockOf(Object); B.Targets)
      B.mark(beginOf(Object), endOf(Object));
  });
  for (Block *B : H.OldBlocks) {
    H.Maps.release(B->Targets);
    if (B->HasPins && !B->LargeObject && !H.ReusesHoles)
      H.trimTail(*B, /*Exactly=*/true);
  }
}

CollectionResult Compactor::collect(Compaction Rule, size_t Helpers,
                                    size_t SpareBlocks) {
  Result = {};
  Result.WholeHeap = true;
  Phases.begin("mark");
  HeldPins Held(Roots, StackScan::Full);
  if (H.isMarking())
    Marks.abandon();
  H.setSweepAside();
  H.forgetHoles(Old);
  H.forgetHoles(Young);
  H.Remembered.clear();

  size_t Finalizable = H.Finalizers.size();
  const Vector<Ref> &WithOutsideSlots = Marks.markForCompaction(Helpers);
  // An object that is kept only for its finalizer has died too.
  Result.Freed = H.Finalizers.size() < Finalizable;
  H.Anchors.forEachObject([&](Ref Object) { Marks.Ambiguous.add(Object); });
  Marks.Ambiguous.hold();
  Phases.begin("plan");
  H.dropSweep();
  releaseDeadBlocks();
  Moves.start(SpareBlocks);
  plan(Rule);
  Phases.begin("move");
  if (Result.ObjectsMoved)
    Moves.run(Helpers);
  updateRoots(WithOutsideSlots);

  Phases.begin("sweep");
  markWhatIsLeft();
  H.reclaimUnmarked();
  H.sweepSome(SIZE_MAX);
  for (Block *B : H.OldBlocks) {
    if (B->HasPins && !B->LargeObject)
      H.Supply.discardFillers(*B);
    B->HasPins = false;
  }
  Survivors.shrink();
  Moves.clear();
  Marks.Ambiguous.release();
  H.promoteTables();
  return Result;
}

} // namespace seedpoint
