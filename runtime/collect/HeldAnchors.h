// An anchored object never moves, but dies like any other. So it counts as
// pinned only while objects are moving: in a compaction once marking has found
// it alive, and throughout a minor collection, which leaves its death to later.
#ifndef SEEDPOINT_COLLECT_HELDANCHORS_H
#define SEEDPOINT_COLLECT_HELDANCHORS_H

#include "heap/Heap.h"

namespace seedpoint {

class HeldAnchors {
public:
  HeldAnchors(Heap &H, bool OldToo) : H(H) {
    H.Anchors.filter(OldToo, [&](ObjectTable::Entry &E) {
      Held.push(E.Object);
      return ++H.Pins[E.Object];
    });
  }
  HeldAnchors(const HeldAnchors &) = delete;
  HeldAnchors &operator=(const HeldAnchors &) = delete;
  ~HeldAnchors() {
    for (Ref Object : Held)
      if (!--*H.Pins.find(Object))
        H.Pins.erase(Object);
    Held.release();
  }

private:
  Heap &H;
  Vector<Ref> Held;
};

} // namespace seedpoint

#endif
