// The verifier traces the heap by itself. It shares the object model with the
// collector, but finds object starts and marks objects in tables of its own, so
// a fault in the collector's cannot hide here too. It writes nothing else.
#include "inspect/Verifier.h"

#include "base/AddressMap.h"
#include "heap/ObjectTable.h"
#include "heap/RememberedSet.h"
#include "inspect/Violation.h"
#include "threads/AllRoots.h"

#include <initializer_list>
#include <string.h>

namespace seedpoint::detect {
namespace {

using protocol::Fault;

/// One block's objects, by the word that each one's reference points at.
struct BlockIndex {
  uintptr_t Start;
  WordMap Objects, Seen;
};

class Verifier {
public:
  uint64_t run(const PastCollection &At, uint64_t LastSound);

private:
  BlockIndex &indexOf(uintptr_t Address);
  uintptr_t containing(uintptr_t Address);
  void reach(uintptr_t Object);
  void checkRoot(const RootVisitor &Visitor, uintptr_t *Slot, unsigned Kind);
  void checkField(uintptr_t Holder, uintptr_t *Slot, unsigned Kind);
  bool isRecorded(uintptr_t Holder, uintptr_t Slot);
  [[noreturn]] void fail(const Violation &Found) const;

  Vector<BlockIndex> Indexes;
  AddressMap<size_t> Positions; ///< From a block's start into Indexes, from 1.
  size_t Latest = 0;
  Vector<uintptr_t> Pending;
  uintptr_t Retraced = 0;
  uint64_t Work = 0;
  const PastCollection *Now = nullptr;
  uint64_t Sound = 0;
} TheVerifier;

/// The block is in use.
BlockIndex &Verifier::indexOf(uintptr_t Address) {
  uintptr_t Start = alignDown(Address, BlockBytes);
  if (Latest < Indexes.size() && Indexes[Latest].Start == Start)
    return Indexes[Latest];
  size_t &Position = Positions.insert(Start);
  if (!Position) {
    Indexes.push({Start, {}, {}});
    Position = Indexes.size();
    forEachObjectIn(blockOf(Start), [&](uintptr_t Object) {
      ++Work;
      if (Object - Start < BlockBytes)
        setBit(Indexes.back().Objects.Bits, wordIndex(Object));
    });
  }
  return Indexes[Latest = Position - 1];
}

/// The object that Address is in or just past, or zero.
uintptr_t Verifier::containing(uintptr_t Address) {
  if (!stateOf(Address))
    return 0;
  uintptr_t Object = blockOf(Address).LargeObject;
  if (!Object) {
    const BlockIndex &Index = indexOf(Address);
    size_t Word = wordIndex(Address);
    while (Word && !testBit(Index.Objects.Bits, Word))
      --Word;
    if (!Word)
      return 0;
    Object = Index.Start + Word * WordBytes;
  }
  return Address == Object || Address - Object <= payloadBytes(Object) ? Object
                                                                       : 0;
}

void Verifier::reach(uintptr_t Object) {
  uint64_t *Seen = indexOf(Object).Seen.Bits;
  if (testBit(Seen, wordIndex(Object)))
    return;
  setBit(Seen, wordIndex(Object));
  Pending.push(Object);
}

void Verifier::fail(const Violation &Found) const {
  reportViolation(Found, *Now, Sound);
}

/// A tagged word with these bits may be an honest immediate.
bool isPoison(uintptr_t Bits, unsigned Kind) {
  return Kind == SP_SLOT_REF && Bits == PoisonWord;
}

void Verifier::checkRoot(const RootVisitor &Visitor, uintptr_t *Slot,
                         unsigned Kind) {
  ++Work;
  uintptr_t Target = referent(*Slot, Kind);
  if (!inHeap(Target) && !isPoison(Target, Kind))
    return;
  uintptr_t Object = containing(Target);
  bool OnStack = strcmp(RootSource, "stack slot") == 0;
  if (Object && (Object == Target || OnStack))
    return reach(Object);
  // Compiled code may hold an address that is in no object, and never use it.
  if (OnStack && inHeap(Target) && !recall(Target - 1).Retired)
    return;
  fail({.What = Object ? Fault::BadReference : Fault::StaleReference,
        .Root = &Visitor,
        .Slot = addressOf(Slot),
        .Target = Target,
        .Object = Object});
}

bool Verifier::isRecorded(uintptr_t Holder, uintptr_t Slot) {
  if (Holder == Retraced || isRemembered(Holder, Slot))
    return true;
  // A minor collection runs a trace callback if any word of its object is
  // remembered.
  if (typeOf(Holder)->trace)
    for (size_t At = 0; At < payloadBytes(Holder) && Holder != Retraced;
         At += WordBytes)
      if (isRemembered(Holder, Holder + At))
        Retraced = Holder;
  return Holder == Retraced;
}

void Verifier::checkField(uintptr_t Holder, uintptr_t *Slot, unsigned Kind) {
  ++Work;
  uintptr_t Target = referent(*Slot, Kind);
  if (!inHeap(Target) && !isPoison(Target, Kind))
    return;
  uintptr_t Object = containing(Target);
  Fault What = Fault::None;
  if (Object != Target)
    What = Object ? Fault::BadReference : Fault::StaleReference;
  else if (isYoung(Target) && isOld(Holder) &&
           !isRecorded(Holder, addressOf(Slot)))
    What = Fault::MissingBarrier;
  if (What != Fault::None)
    fail({.What = What,
          .Holder = Holder,
          .Slot = addressOf(Slot),
          .Target = Target,
          .Object = Object});
  reach(Object);
}

uint64_t Verifier::run(const PastCollection &At, uint64_t LastSound) {
  Now = &At;
  Sound = LastSound;
  Work = Retraced = 0;

  const RootVisitor *Visitor = nullptr;
  RootLambda Roots([&](uintptr_t *Slot, unsigned Kind) {
    checkRoot(*Visitor, Slot, Kind);
    return false;
  });
  Visitor = &Roots;
  scanAllRoots(StackScan::Inspect, Roots);
  for (const ObjectTable *Table : {&Pins, &Finalizers})
    for (const auto *Part : {&Table->old(), &Table->young()})
      for (ObjectTable::Entry Kept : *Part)
        reach(Kept.Object);

  while (!Pending.empty()) {
    uintptr_t Holder = Pending.pop();
    auto Check = [&](uintptr_t *Slot, unsigned Kind) {
      checkField(Holder, Slot, Kind);
    };
    forEachSlot(Holder, Check);
    TracerLambda Tracer(Check);
    runTraceCallback(Holder, Tracer);
  }

  for (const BlockIndex &Index : Indexes)
    Positions.erase(Index.Start);
  Indexes.clear();
  return Work;
}

} // namespace

uint64_t verifyHeap(const PastCollection &Now, uint64_t Sound) {
  return TheVerifier.run(Now, Sound);
}

} // namespace seedpoint::detect
