// Weak references, ephemerons and finalizers, for every kind of collection.
//
// Weak references are cleared before dead objects are revived for their
// finalizers. Ephemerons are cleared after, so a revived key keeps its value.
#ifndef SEEDPOINT_COLLECT_WEAKPROCESSOR_H
#define SEEDPOINT_COLLECT_WEAKPROCESSOR_H

#include "collect/EphemeronTable.h"
#include "collect/OwnerQueue.h"
#include "heap/Heap.h"

#include <utility>

namespace seedpoint {

/// A Tracer has these members:
///
///   bool survives(Ref)   has been reached, or is not being collected
///   void keep(Slot)      traces a slot of a surviving object
///   Ref revive(Ref)      traces an object, and gives its new address
///   bool drain()         traces what follows; false if it stopped early
///   uint64_t bytesTraced()
///   void scanRoots(OwnedRoots *)
class WeakProcessor {
public:
  OwnerQueue Owners;

  /// The most that one object of the type takes here, in bytes.
  static size_t tableBytesFor(const sp_type *Type) {
    return Type == &WeakType ? sizeof(Ref) : EphemeronTable::EntryBytes;
  }

  void found(Ref Object) {
    if (typeOf(Object) == &WeakType)
      Weaks.push(Object);
    else
      Ephemerons.add(Object);
  }

  /// Call once for each object reached, with its address before the collection.
  void reached(Ref Object) {
    if (Ephemerons.hasWaiting()) [[unlikely]]
      Ephemerons.wake(Object);
    if (Owners.awaitsOwners()) [[unlikely]]
      Owners.reached(Object);
  }
  bool awaitsKeys() const {
    return Ephemerons.hasWaiting() || Owners.awaitsOwners();
  }

  /// Traces all that is reached through slots, or through the ephemerons whose
  /// keys are. False if the tracer stopped early.
  template <class Tracer> bool trace(Tracer &T, Heap &H) {
    while (T.drain()) {
      if (Owners.advance(T))
        continue;
      Ref Ephemeron = Ephemerons.nextReady();
      if (!Ephemeron)
        return true;
      Work += EphemeronWork;
      if (Ref Key = keyOf(Ephemeron, H); T.survives(Key)) {
        Ephemerons.settleNext();
        T.keep(Slot(Ephemeron.words() + KeyWord));
        T.keep(Slot(Ephemeron.words() + ValueWord));
      } else {
        Ephemerons.postponeNext(Key);
      }
    }
    return false;
  }

  /// For marking in slices, which moves nothing: a weak reference to a marked
  /// object needs no more done. Looks at so many of those that it has not yet,
  /// so that the last slice has few left. True if that was all of them.
  bool forgetLiveWeaks(Heap &H, uint64_t Most);

  /// What was done since the last call, in the units of Marker::advance.
  uint64_t takeWork() { return std::exchange(Work, 0); }

  /// Call when the roots have been traced, with a tracer that will not stop
  /// early. It also updates the heap's tables of objects. Returns the bytes
  /// that are kept only for finalizers.
  template <class Tracer> uint64_t finish(Tracer &T, Heap &H, bool OldToo) {
    trace(T, H);
    settleWeaks(T, H);
    uint64_t Reachable = T.bytesTraced();

    H.Finalizers.filter(OldToo, [&](ObjectTable::Entry &E) {
      if (!T.survives(E.Object)) {
        Doomed.push(E);
        return false;
      }
      E.Object = T.revive(E.Object);
      return true;
    });
    for (ObjectTable::Entry E : Doomed)
      H.ReadyFinalizers.push(T.revive(E.Object), E.Data);
    trace(T, H);
    if (Owners.awaitsOwners()) {
      Owners.releaseOutliving();
      trace(T, H);
    }
    clearWeaksToDoomed(H);
    settleWeaks(T, H);
    clearWaiting();
    Owners.dropWaiting();

    H.Anchors.filter(
        OldToo, [&](ObjectTable::Entry &E) { return T.survives(E.Object); });
    H.Hashes.filter(OldToo, [&](ObjectTable::Entry &E) {
      return T.survives(E.Object) && (E.Object = T.revive(E.Object));
    });
    return T.bytesTraced() - Reachable;
  }

  /// Forgets what has been found, and changes no object.
  void reset();

private:
  /// Each is traced by itself, so its cache misses do not overlap.
  static constexpr uint64_t EphemeronWork = 8;

  static Ref keyOf(Ref Weak, Heap &H) {
    return H.referent(Weak.words()[KeyWord]);
  }

  template <class Tracer> void settleWeaks(Tracer &T, Heap &H) {
    for (Ref Weak : Weaks) {
      if (T.survives(keyOf(Weak, H)))
        T.keep(Slot(Weak.words() + KeyWord));
      else
        Weak.words()[KeyWord] = 0;
    }
    Weaks.shrink();
    Undecided = 0;
  }

  void clearWeaksToDoomed(Heap &H);
  void clearWaiting();

  Vector<Ref> Weaks;
  /// The first so many were looked at while their targets were unmarked.
  size_t Undecided = 0;
  uint64_t Work = 0;
  EphemeronTable Ephemerons;
  Vector<ObjectTable::Entry> Doomed;
};

} // namespace seedpoint

#endif
