#include "collect/AmbiguousPins.h"

#include "heap/Starts.h"

#include <initializer_list>

namespace seedpoint {

/// Reaches at least all that the copier will. It borrows PinnedBit as its mark.
class AmbiguousPins::Search : sp_tracer {
public:
  explicit Search(AmbiguousPins &Pins)
      : sp_tracer{traceSlot, traceWeak}, Pins(Pins), H(Pins.H),
        EntersObjects(H.Ambiguous.inObjects()) {}

  void run(RootSet &Roots) {
    RootLambda Visitor([&](uintptr_t *Word, unsigned Kind) {
      return visit(Slot(Word, Kind), /*MayBeInterior=*/true);
    });
    Roots.scan(StackScan::Minor, Visitor);
    if (EntersObjects) {
      for (const ObjectTable *Table : {&H.Pins, &H.Anchors})
        for (ObjectTable::Entry Held : Table->young())
          reach(Held.Object);
      visitRemembered();
      drain();
    }
    size_t Certain = Pins.Targets.size();
    if (EntersObjects)
      visitDoubtful();
    // A pin keeps its object alive, and these may be dead. Marking can tell,
    // once their blocks are old.
    for (size_t I = Certain; I < Pins.Targets.size(); ++I)
      if (Block &B = H.blockOf(Pins.Targets[I]); !B.LargeObject)
        B.Idle = true;
    for (Ref Object : Pins.Reached)
      headerOf(Object) &= ~PinnedBit;
  }

private:
  void reach(Ref Object) {
    if (headerOf(Object) & PinnedBit || !hasSlots(*typeOf(Object)))
      return;
    headerOf(Object) |= PinnedBit;
    Pins.Reached.push(Object);
  }

  /// Returns whether the slot may hold a young object.
  [[gnu::always_inline]] bool visit(Slot Place, bool MayBeInterior) {
    uintptr_t Address = Place.target(H.Tags);
    if (!H.isYoung(Address))
      return false;
    if (!EntersObjects && !Place.isAmbiguous())
      return true;
    if (Place.isInUnion())
      Starts.prepare(H, Address);
    Ref Object = MayBeInterior || Place.isInUnion() ? H.findObject(Address)
                                                    : H.referent(Address);
    if (Object && Place.isAmbiguous())
      Pins.Targets.push(Object);
    if (Object && EntersObjects)
      reach(Object);
    return true;
  }

  static void traceSlot(sp_tracer &Self, Slot Place) {
    static_cast<Search &>(Self).visit(Place, /*MayBeInterior=*/false);
  }

  static void traceWeak(sp_tracer &Self, Ref Object) {
    if (typeOf(Object) == &EphemeronType)
      static_cast<Search &>(Self).Pins.Ephemerons.push(Object);
  }

  void drain() {
    for (; Scanned < Pins.Reached.size(); ++Scanned) {
      Ref Object = Pins.Reached[Scanned];
      forEachSlot(Object, [&](Slot Place) __attribute__((always_inline)) {
        visit(Place, /*MayBeInterior=*/false);
      });
      runTraceCallback(Object, *this);
    }
  }

  void visitRemembered() {
    Ref Holder;
    uintptr_t HolderEnd = 0;
    H.Remembered.forEachWord([&](uintptr_t Address) {
      // The copier passes over such a word too.
      if (uintptr_t Word = *wordAt(Address); !Word || H.isOld(Word))
        return;
      if (Address >= HolderEnd || Address < Holder.address()) {
        Holder = H.findObject(Address + WordBytes);
        HolderEnd = Holder ? endOf(Holder) : 0;
      }
      if (!Holder)
        return;
      if (Address < Holder.address() || typeOf(Holder)->trace)
        reach(Holder);
      else if (unsigned Kind = slotKindAt(Holder, Address); Kind != NoSlot)
        visit(Slot(wordAt(Address), Kind), /*MayBeInterior=*/false);
    });
  }

  /// What lives only if its key does, or only for a finalizer.
  void visitDoubtful() {
    for (ObjectTable::Entry Finalized : H.Finalizers.young())
      reach(Finalized.Object);
    for (drain(); !Pins.Ephemerons.empty(); drain())
      visit(Slot(Pins.Ephemerons.pop().words() + ValueWord),
            /*MayBeInterior=*/false);
  }

  AmbiguousPins &Pins;
  Heap &H;
  const bool EntersObjects;
  size_t Scanned = 0;
  StartIndexer Starts;
};

void AmbiguousPins::findYoung(RootSet &Roots) {
  if (H.Ambiguous.inRoots() || H.Ambiguous.inObjects())
    Search(*this).run(Roots);
  // Whether an anchored object is dead is left to marking.
  for (ObjectTable::Entry Anchor : H.Anchors.young())
    add(Anchor.Object);
  for (Ref Object : Targets)
    add(Object);
  Reached.shrink();
  Targets.shrink();
  Ephemerons.shrink();
}

/// An entry with a count of zero is one of ours.
void AmbiguousPins::hold() {
  if (Found.empty())
    return;
  for (Ref Object : Found)
    (H.isYoung(Object) ? HoldsYoung : HoldsOld) = true;
  auto LeaveOut = [](const Vector<ObjectTable::Entry> &Pinned) {
    for (ObjectTable::Entry Pin : Pinned)
      headerOf(Pin.Object) &= ~PinnedBit;
  };
  LeaveOut(H.Pins.young());
  if (HoldsOld)
    LeaveOut(H.Pins.old());
  for (Ref Object : Found)
    if (headerOf(Object) & PinnedBit) {
      headerOf(Object) &= ~PinnedBit;
      H.Pins.addNew(Object);
    }
  Found.shrink();
}

void AmbiguousPins::release() {
  if (HoldsYoung || HoldsOld)
    H.Pins.filter(HoldsOld, [](ObjectTable::Entry Pin) { return Pin.Data; });
  HoldsYoung = HoldsOld = false;
}

} // namespace seedpoint
