#include "inspect/Verifier.h"

#include <string.h>

namespace seedpoint::detect {

using protocol::Fault;

/// The block is in use.
Verifier::BlockIndex &Verifier::indexOf(uintptr_t Address) {
  uintptr_t Start = alignDown(Address, BlockBytes);
  if (Latest < Indexes.size() && Indexes[Latest].Start == Start)
    return Indexes[Latest];
  size_t &Position = Positions.insert(Start);
  if (!Position) {
    Indexes.push({Start, {}, {}, {}});
    Position = Indexes.size();
    const Block &B = H.blockOf(Start);
    H.forEachObjectIn(B, [&](Ref Object) {
      ++Work;
      if (Object.address() - Start < BlockBytes &&
          (!B.Unswept || B.isMarked(Object)))
        Indexes.back().Objects.add(Object.address());
    });
  }
  return Indexes[Latest = Position - 1];
}

/// The object that Address is in or just past, or null.
Ref Verifier::containing(uintptr_t Address) {
  if (!H.stateOf(Address))
    return {};
  Ref Object = H.blockOf(Address).LargeObject;
  if (!Object) {
    const BlockIndex &Index = indexOf(Address);
    size_t Word = wordIndex(Address);
    while (Word && !testBit(Index.Objects.Bits, Word))
      --Word;
    if (!Word)
      return {};
    Object = Ref(Index.Start + Word * WordBytes);
  }
  uintptr_t Offset = Address - Object.address();
  return !Offset || Offset <= payloadBytes(Object) ? Object : Ref();
}

void Verifier::reach(Ref Object) {
  WordMap &Seen = indexOf(Object.address()).Seen;
  if (Seen.has(Object.address()))
    return;
  Seen.add(Object.address());
  Pending.push(Object);
}

/// A tagged word with these bits may be an honest immediate.
static bool isPoison(Slot Place, uintptr_t Target) {
  return !Place.isTagged() && Target == PoisonWord;
}

void Verifier::checkRoot(const RootVisitor &Visitor, Slot Root) {
  ++Work;
  uintptr_t Target = Root.target(H.Tags);
  if (failed() || (!H.contains(Target) && !isPoison(Root, Target)))
    return;
  Ref Object = containing(Target);
  if (Root.isInUnion())
    return Object ? reach(Object) : void();
  bool OnStack = Visitor.Source && strcmp(Visitor.Source, "stack slot") == 0;
  if (Object && (Object.address() == Target || OnStack || !Root.isTagged()))
    return reach(Object);
  // Compiled code may hold an address that is in no object, and never use it.
  if (OnStack && H.contains(Target) && !H.Events.retirementOf(Target - 1))
    return;
  Found = {Object ? Fault::BadReference : Fault::StaleReference,
           Ref(),
           Visitor,
           Root.address(),
           Target,
           Object};
}

/// Whether the collector would lose Target, were the slot not remembered.
/// Copier.h and Marker.h give the two invariants.
bool Verifier::needsBarrier(Ref Holder, Ref Target) {
  if (!H.isOld(Holder))
    return false;
  if (H.isYoung(Target))
    return true;
  auto IsGrey = [&](Ref Object) {
    return indexOf(Object.address()).Grey.has(Object.address());
  };
  return H.isMarking() && H.blockOf(Holder).isMarked(Holder) &&
         !H.blockOf(Target).isMarked(Target) && !IsGrey(Target) &&
         !(H.stateOf(Holder) & Large && IsGrey(Holder)) &&
         typeOf(Holder) != &WeakType && typeOf(Holder) != &EphemeronType;
}

bool Verifier::isRecorded(Ref Holder, Slot Field) {
  if (Holder == Retraced || H.Remembered.covers(Holder, Field.address()))
    return true;
  // A minor collection runs a trace callback if any word of its object is
  // remembered.
  if (typeOf(Holder)->trace)
    for (uintptr_t At = Holder.address();
         At < endOf(Holder) && Holder != Retraced; At += WordBytes)
      if (H.Remembered.covers(Holder, At))
        Retraced = Holder;
  return Holder == Retraced;
}

/// Whether the slot has been given Target since the last collection, by a store
/// that the barrier would have recorded.
bool Verifier::wasWritten(Ref Holder, Slot Field, Ref Target, bool IsTraced) {
  if (!H.isOld(Holder))
    return false;
  if (Noting) {
    if (IsTraced)
      Earlier.noteTraced(Holder, Target);
    else
      Earlier.note(Field, Target);
    return false;
  }
  if (!Target || Target == Holder || !(H.stateOf(Target) & Watched))
    return false;
  if (IsTraced)
    return Earlier.isNewlyTraced(Holder, Target);
  return Field.isInUnion() ? Earlier.isNewInUnion(Holder, Field, Target)
                           : Earlier.hasChanged(Field, Target);
}

void Verifier::checkField(Ref Holder, Slot Field, bool IsTraced) {
  ++Work;
  uintptr_t Target = Field.target(H.Tags);
  Ref Object = H.contains(Target) ? containing(Target) : Ref();
  bool Written = wasWritten(Holder, Field, Object, IsTraced);
  // A number may look like any pointer, and storing one needs no barrier.
  if (Field.isInUnion()) {
    if (Written && !IsTraced && !isRecorded(Holder, Field))
      Suspects.push({Holder, Field.address()});
    return Object ? reach(Object) : void();
  }
  if (failed() || (!H.contains(Target) && !isPoison(Field, Target)))
    return;
  Fault What = Fault::None;
  bool MayBeInterior = H.hasInteriorSlots() && !Field.isTagged();
  if (!Object || (Object.address() != Target && !MayBeInterior))
    What = Object ? Fault::BadReference : Fault::StaleReference;
  else if ((Written || needsBarrier(Holder, Object)) &&
           !isRecorded(Holder, Field))
    What = Fault::MissingBarrier;
  if (What == Fault::None)
    reach(Object);
  else
    Found = {What, Holder, {}, Field.address(), Target, Object};
}

const Violation *Verifier::run(bool JustCollected) {
  Noting = JustCollected;
  Suspects.clear();
  Found = {};
  Work = 0;
  Retraced = Ref();
  H.Grey.forEach([&](Ref Entry) {
    ++Work;
    if (Ref Object = containing(Entry.address()))
      indexOf(Object.address()).Grey.add(Object.address());
  });

  const RootVisitor *Visitor = nullptr;
  RootLambda CheckRoot([&](uintptr_t *Word, unsigned Kind) {
    checkRoot(*Visitor, Slot(Word, Kind));
    return false;
  });
  Visitor = &CheckRoot;
  Roots.scan(StackScan::Inspect, CheckRoot);
  H.Pins.forEachObject([&](Ref Object) { reach(Object); });
  H.Finalizers.forEachObject([&](Ref Object) { reach(Object); });

  while (!Pending.empty() && !failed()) {
    Ref Holder = Pending.pop();
    forEachSlot(Holder, [&](Slot Field) { checkField(Holder, Field, false); });
    if (const sp_type &Type = *typeOf(Holder); Noting && H.isOld(Holder)) {
      if (Type.head.run_count || Type.element.run_count)
        Earlier.noteHolder(Holder);
      if (Type.trace)
        Earlier.noteTracer(Holder);
    }
    auto Check = [&](Slot Field) { checkField(Holder, Field, true); };
    TracerLambda Tracer(Check);
    runTraceCallback(Holder, Tracer);
  }

  for (const BlockIndex &Index : Indexes)
    Positions.erase(Index.Start);
  Indexes.clear();
  Pending.clear();
  if (!Noting)
    Earlier.forget();
  return failed() ? &Found : nullptr;
}

} // namespace seedpoint::detect
