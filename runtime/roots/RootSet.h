#ifndef SEEDPOINT_ROOTS_ROOTSET_H
#define SEEDPOINT_ROOTS_ROOTSET_H

#include "roots/StackRoots.h"

namespace seedpoint {

/// All that keeps a heap's objects alive from outside it, except for its pins.
class RootSet {
public:
  /// Visits every root, with the world stopped. Any may point into an object.
  virtual void scan(StackScan, RootVisitor &) {}

  /// These settle the roots that a scan deferred: their owner lives, or is
  /// dead.
  virtual void scanOwned(OwnedRoots &, StackScan, RootVisitor &) {}
  virtual void dropOwned(OwnedRoots &) {}

  /// Some roots cannot be updated. This adds their objects to the heap's pins,
  /// until releasePins.
  virtual void takePins(StackScan) {}
  virtual void releasePins() {}

protected:
  ~RootSet() = default;
};

class HeldPins {
public:
  HeldPins(RootSet &Roots, StackScan Mode) : Roots(Roots) {
    Roots.takePins(Mode);
  }
  HeldPins(const HeldPins &) = delete;
  HeldPins &operator=(const HeldPins &) = delete;
  ~HeldPins() { Roots.releasePins(); }

private:
  RootSet &Roots;
};

} // namespace seedpoint

#endif
