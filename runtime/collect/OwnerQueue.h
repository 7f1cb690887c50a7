// Settles the roots that count only while their owner is reachable. Like an
// ephemeron, those whose owner has not been reached wait in a table under it,
// so a chain of owners takes linear time.
#ifndef SEEDPOINT_COLLECT_OWNERQUEUE_H
#define SEEDPOINT_COLLECT_OWNERQUEUE_H

#include "heap/Heap.h"
#include "roots/RootSet.h"

namespace seedpoint {

class OwnerQueue {
public:
  /// Has the visitor's next scan leave such roots here.
  void takeFrom(RootSet &From, RootVisitor &Visitor) {
    Roots = &From;
    Visitor.Deferred = &Ready;
  }

  bool awaitsOwners() const { return Waiting.size(); }
  [[gnu::noinline]] void reached(Ref Object) {
    OwnedRoots *const *First = Waiting.find(Object.address());
    for (OwnedRoots *Next = First ? *First : nullptr; Next;
         Next = Next->NextWaiting)
      Ready.push(Next);
    Waiting.erase(Object.address());
  }

  /// Deals with one set of roots, and returns false if there was none.
  template <class Tracer> bool advance(Tracer &T) {
    if (Ready.empty())
      return false;
    OwnedRoots &Next = *Ready.pop();
    if (!Next.Owner || T.survives(Ref(Next.Owner))) {
      T.scanRoots(&Next);
    } else {
      OwnedRoots *&First = Waiting.insert(Next.Owner);
      Next.NextWaiting = First;
      First = &Next;
    }
    return true;
  }

  /// Call when the dead have been revived for their finalizers, and trace
  /// again.
  void releaseOutliving() {
    Waiting.forEach([&](uintptr_t, OwnedRoots *&First) {
      for (OwnedRoots **Place = &First; OwnedRoots *Next = *Place;)
        if (Next->OutlivesOwner) {
          *Place = Next->NextWaiting;
          Next->Owner = 0;
          Ready.push(Next);
        } else {
          Place = &Next->NextWaiting;
        }
    });
  }

  /// Call when nothing more will be reached.
  void dropWaiting() {
    Waiting.forEach([&](uintptr_t, OwnedRoots *Next) {
      for (; Next; Next = Next->NextWaiting)
        Roots->dropOwned(*Next);
    });
    reset();
  }

  /// Roots change while the program runs, so none is kept between slices.
  void reset() {
    Ready.shrink();
    Waiting.release();
  }

private:
  RootSet *Roots = nullptr;
  Vector<OwnedRoots *> Ready;
  AddressMap<OwnedRoots *> Waiting;
};

} // namespace seedpoint

#endif
