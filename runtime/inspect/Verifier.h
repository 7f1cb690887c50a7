// The verifier traces a heap by itself. It shares the object model with the
// collector, but finds object starts and marks objects in tables of its own, so
// a fault in the collector's cannot hide here too. It writes nothing else.
#ifndef SEEDPOINT_INSPECT_VERIFIER_H
#define SEEDPOINT_INSPECT_VERIFIER_H

#include "heap/Heap.h"
#include "inspect/EarlierSlots.h"
#include "results/Protocol.h"
#include "roots/RootSet.h"

namespace seedpoint::detect {

struct Violation {
  protocol::Fault What = protocol::Fault::None;
  /// The object that has the slot, or else the kind of root and its owner.
  Ref Holder;
  RootVisitor Root = {};
  uintptr_t SlotAddress = 0, Target = 0;
  /// The object that Target is in, or null.
  Ref Object;
};

class Verifier {
public:
  constexpr Verifier(const Heap &H, RootSet &Roots) : H(H), Roots(Roots) {}

  /// Checks every root and every reachable object, with the world stopped and
  /// every buffer sealed and flushed. Gives the first fault, or null.
  /// A run JustCollected notes the old objects' slots, for the next run alone.
  /// That one must come before the next collection.
  const Violation *run(bool JustCollected = false);
  /// Call instead of a run, before a collection that is not checked.
  void skip() { Earlier.forget(); }
  /// The words of unions that the last run found changed with no barrier.
  struct Suspect {
    Ref Holder;
    uintptr_t Address;
  };
  const Vector<Suspect> &suspects() const { return Suspects; }
  /// What the last run did, in objects and slots.
  uint64_t work() const { return Work; }

private:
  /// One block's objects, by the word that each one's reference points at.
  struct BlockIndex {
    uintptr_t Start;
    WordMap Objects, Seen;
    /// Those that the collector's marking has yet to scan.
    WordMap Grey;
  };

  bool failed() const { return Found.What != protocol::Fault::None; }
  BlockIndex &indexOf(uintptr_t Address);
  Ref containing(uintptr_t Address);
  void reach(Ref Object);
  void checkRoot(const RootVisitor &Visitor, Slot Root);
  void checkField(Ref Holder, Slot Field, bool IsTraced);
  bool wasWritten(Ref Holder, Slot Field, Ref Target, bool IsTraced);
  bool needsBarrier(Ref Holder, Ref Target);
  bool isRecorded(Ref Holder, Slot Field);

  const Heap &H;
  RootSet &Roots;
  Vector<BlockIndex> Indexes;
  AddressMap<size_t> Positions; ///< From a block's start into Indexes, from 1.
  size_t Latest = 0;
  Vector<Ref> Pending;
  Ref Retraced;
  EarlierSlots Earlier;
  Vector<Suspect> Suspects;
  bool Noting = false;
  uint64_t Work = 0;
  Violation Found;
};

} // namespace seedpoint::detect

#endif
