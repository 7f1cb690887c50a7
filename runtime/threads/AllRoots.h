#ifndef SEEDPOINT_THREADS_ALLROOTS_H
#define SEEDPOINT_THREADS_ALLROOTS_H

#include "roots/CoroutineFrames.h"
#include "roots/Handles.h"
#include "roots/RegisteredRoots.h"
#include "roots/RootSet.h"

namespace seedpoint {

/// The roots of the process's heap.
class ProcessRoots final : public RootSet {
public:
  HandleTable Handles{TheHeap};
  RegisteredRoots Registered{TheHeap};
  CoroutineFrames Coroutines{TheHeap, TheSleepers};
  /// Objects that a detector must find again when a collection has ended.
  Vector<uintptr_t> FollowedByDetectors;

  void scan(StackScan Mode, RootVisitor &Visitor) override;
  void scanOwned(OwnedRoots &Roots, StackScan Mode,
                 RootVisitor &Visitor) override;
  void dropOwned(OwnedRoots &Roots) override;
  /// Pins the objects whose raw addresses were passed to calls that have yet to
  /// end.
  void takePins(StackScan Mode) override;
  void releasePins() override;

private:
  /// Pins the objects of the addresses in PinnedByCalls, from First on.
  void pinObjects(size_t First);

  /// The addresses that calls hold, and then their objects.
  Vector<uintptr_t> PinnedByCalls;
};
inline constinit ProcessRoots TheRoots;

} // namespace seedpoint

#endif
