// The objects that ambiguous words point at. Such a word may be a number, so it
// is never changed, and its object must not move. Anchored objects are held
// in the same way.
//
// A compaction marks before it moves, and finds them as it marks. A minor
// collection moves each object as it reaches it, so it must know them all
// beforehand: it traces the young objects once for that alone. Either way they
// then join the heap's pins until the collection ends.
#ifndef SEEDPOINT_COLLECT_AMBIGUOUSPINS_H
#define SEEDPOINT_COLLECT_AMBIGUOUSPINS_H

#include "heap/Heap.h"
#include "roots/RootSet.h"

namespace seedpoint {

class AmbiguousPins {
public:
  constexpr explicit AmbiguousPins(Heap &H) : H(H) {}

  void add(Ref Object) {
    if (headerOf(Object) & PinnedBit)
      return;
    headerOf(Object) |= PinnedBit;
    Found.push(Object);
  }

  /// Adds each young object that a minor collection may reach through an
  /// ambiguous word. Call before any block is condemned.
  void findYoung(RootSet &Roots);

  /// Puts what was added among the heap's pins, and takes it out again.
  void hold();
  void release();

private:
  class Search;

  Heap &H;
  /// Until hold, these objects and no others have PinnedBit.
  Vector<Ref> Found;
  /// During a search: the objects that it has reached, the ones of those to
  /// pin, with repeats, and the ephemerons.
  Vector<Ref> Reached, Targets, Ephemerons;
  bool HoldsYoung = false, HoldsOld = false;
};

} // namespace seedpoint

#endif
