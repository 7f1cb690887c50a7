// Weak references, ephemerons and finalizers, for both kinds of collection.
//
// An ephemeron whose key has not been reached waits in a table under that key.
// The tracer looks up each object that it reaches from then on, so each
// ephemeron is handled at most twice, and a chain takes linear time.
//
// Weak references are cleared before dead objects are revived for their
// finalizers. Ephemerons are cleared after, so a revived key keeps its value.
#ifndef SEEDPOINT_COLLECT_WEAKNESS_H
#define SEEDPOINT_COLLECT_WEAKNESS_H

#include "heap/Types.h"
#include "roots/FinalizerQueue.h"

namespace seedpoint {

/// A Tracer has these members:
///
///   bool survives(uintptr_t Object)   has been reached, or is not collected
///   void keep(uintptr_t *Slot)        traces a slot of a surviving object
///   uintptr_t revive(uintptr_t)       traces an object, and gives its address
///   void drain()                      traces all that follows from those
class Weakness {
public:
  void found(uintptr_t Object) {
    (typeOf(Object) == &WeakType ? Weaks : Ephemerons).push(Object);
  }

  /// Call once for each object reached, with its address before the collection.
  void reached(uintptr_t Object) {
    if (Waiting.size()) [[unlikely]]
      wake(Object);
  }

  /// Call when the roots have been traced. It also updates the object tables.
  template <class Tracer> void finish(Tracer &T, bool Full) {
    traceEphemerons(T);
    settleWeaks(T);

    Finalizers.filter(Full, [&](ObjectTable::Entry &E) {
      if (!T.survives(E.Object)) {
        Doomed.push(E);
        return false;
      }
      E.Object = T.revive(E.Object);
      return true;
    });
    for (ObjectTable::Entry E : Doomed)
      ReadyFinalizers.push({T.revive(E.Object), E.Data});
    traceEphemerons(T);
    clearWeaksToDoomed();
    settleWeaks(T);
    clearWaiting();

    Hashes.filter(Full, [&](ObjectTable::Entry &E) {
      return T.survives(E.Object) && (E.Object = T.revive(E.Object));
    });
  }

private:
  template <class Tracer> void traceEphemerons(Tracer &T) {
    for (T.drain(); !Ephemerons.empty(); T.drain()) {
      uintptr_t *Words = wordAt(Ephemerons.pop());
      if (!T.survives(Words[KeyWord])) {
        wait(addressOf(Words));
        continue;
      }
      T.keep(Words + KeyWord);
      T.keep(Words + ValueWord);
    }
  }

  template <class Tracer> void settleWeaks(Tracer &T) {
    for (uintptr_t Weak : Weaks) {
      uintptr_t *Target = wordAt(Weak) + KeyWord;
      if (T.survives(*Target))
        T.keep(Target);
      else
        *Target = 0;
    }
    Weaks.shrink();
  }

  void wait(uintptr_t Ephemeron);
  void wake(uintptr_t Key);
  void clearWeaksToDoomed();
  void clearWaiting();

  /// A list through Links, which count from 1.
  struct Link {
    uintptr_t Ephemeron; ///< Zero once woken.
    size_t Next;
  };

  Vector<uintptr_t> Weaks, Ephemerons;
  AddressMap<size_t> Waiting;
  Vector<Link> Links;
  Vector<ObjectTable::Entry> Doomed;
};

} // namespace seedpoint

#endif
