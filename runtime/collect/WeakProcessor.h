// Weak references, ephemerons and finalizers, for every kind of collection.
//
// An ephemeron whose key has not been reached waits in a table under that key.
// The tracer looks up each object that it reaches from then on, so each
// ephemeron is handled at most twice, and a chain takes linear time.
//
// Weak references are cleared before dead objects are revived for their
// finalizers. Ephemerons are cleared after, so a revived key keeps its value.
#ifndef SEEDPOINT_COLLECT_WEAKPROCESSOR_H
#define SEEDPOINT_COLLECT_WEAKPROCESSOR_H

#include "heap/Heap.h"

namespace seedpoint {

/// A Tracer has these members:
///
///   bool survives(Ref)   has been reached, or is not being collected
///   void keep(Slot)      traces a slot of a surviving object
///   Ref revive(Ref)      traces an object, and gives its new address
///   bool drain()         traces what follows; false if it stopped early
///   uint64_t bytesTraced()
class WeakProcessor {
public:
  /// The most that one object of the type takes here, in bytes.
  static size_t tableBytesFor(const sp_type *Type) {
    return Type == &WeakType ? sizeof(Ref) : 96;
  }

  void found(Ref Object) {
    (typeOf(Object) == &WeakType ? Weaks : Ephemerons).push(Object);
  }

  /// Call once for each object reached, with its address before the collection.
  void reached(Ref Object) {
    if (awaitsKeys()) [[unlikely]]
      wake(Object);
  }
  bool awaitsKeys() const { return Waiting.size(); }

  /// Traces all that is reached through slots, or through the ephemerons whose
  /// keys are. False if the tracer stopped early.
  template <class Tracer> bool trace(Tracer &T, Heap &H) {
    while (T.drain()) {
      if (Ephemerons.empty())
        return true;
      Ref Ephemeron = Ephemerons.pop();
      if (Ref Key = keyOf(Ephemeron, H); T.survives(Key)) {
        T.keep(Slot(Ephemeron.words() + KeyWord));
        T.keep(Slot(Ephemeron.words() + ValueWord));
      } else {
        wait(Ephemeron, Key);
      }
    }
    return false;
  }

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
    clearWeaksToDoomed(H);
    settleWeaks(T, H);
    clearWaiting();

    H.Hashes.filter(OldToo, [&](ObjectTable::Entry &E) {
      return T.survives(E.Object) && (E.Object = T.revive(E.Object));
    });
    return T.bytesTraced() - Reachable;
  }

  /// Forgets what has been found, and changes no object.
  void reset();

private:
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
  }

  void wait(Ref Ephemeron, Ref Key);
  void wake(Ref Key);
  void clearWeaksToDoomed(Heap &H);
  void clearWaiting();

  /// A list through Links, which count from 1.
  struct Link {
    Ref Ephemeron; ///< Null once woken.
    size_t Next;
  };

  Vector<Ref> Weaks, Ephemerons;
  AddressMap<size_t> Waiting;
  Vector<Link> Links;
  Vector<ObjectTable::Entry> Doomed;
};

} // namespace seedpoint

#endif
