// A minor collection: copies the young objects that roots and remembered slots
// reach. The world is stopped.
//
// Every old slot that holds a young object is remembered: the barrier records
// the program's stores, and the copier records each old slot that it leaves
// pointing at a young survivor. So no other old object need be read.
#ifndef SEEDPOINT_COLLECT_COPIER_H
#define SEEDPOINT_COLLECT_COPIER_H

#include "collect/AmbiguousPins.h"
#include "collect/CollectionResult.h"
#include "collect/Shapes.h"
#include "collect/WeakProcessor.h"
#include "heap/Starts.h"
#include "roots/RootSet.h"

namespace seedpoint {

/// Which survivors grow old.
enum class Promotion { Aged, All, None };

class Copier : sp_tracer {
public:
  constexpr Copier(Heap &H, RootSet &Roots)
      : sp_tracer{traceSlot, traceWeak}, H(H), Roots(Roots) {}

  /// Whether the system surely has room to copy every young object.
  bool prepare() const;
  /// Moves every young survivor but pinned and large ones.
  CollectionResult collect(Promotion Rule);

  // For WeakProcessor.
  bool survives(Ref Object) const {
    return !(H.stateOf(Object) & Condemned) ||
           (headerOf(Object) & (ForwardedTag | PinnedBit));
  }
  void keep(Slot Place);
  Ref revive(Ref Object);
  bool drain();
  /// Scans every root, or just those whose owner has been reached.
  void scanRoots(OwnedRoots *Owned = nullptr);
  uint64_t bytesTraced() const { return Result.SurvivorBytes; }

private:
  /// A region that copies go to, and where the first of them went.
  struct Destination : Region {
    uintptr_t Begin = 0;
  };

  static void traceSlot(sp_tracer &Self, Slot Place);
  static void traceWeak(sp_tracer &Self, Ref Object);

  void condemn(Promotion Rule);
  void holdPins(Promotion Rule);
  Destination &destination(uint8_t State, size_t Bytes);
  void refill(Destination &To, size_t Bytes);
  void close(Destination &To);
  void promoteLarge(Ref Object);
  uintptr_t copyExactly(Destination &To, uintptr_t Begin, size_t Bytes);
  Ref copy(Ref Object, uint8_t State, const Shape &Form);
  Ref evacuate(Ref Object, uint8_t State);
  Ref evacuateSlowly(Ref Object, uint8_t State);
  bool moveFrom(Slot Place, Ref Object, uint8_t State);
  bool moveAround(Slot Place, uintptr_t Address, uint8_t State);
  bool move(Slot Place);
  bool moveUnionWord(Slot Place);
  void markUnionTargets();
  void update(Slot Place);
  void scanUnusual(Ref Object);
  void scanLargeArray(Ref Array);
  void reverseUnscanned(size_t From);
  template <bool Interior> void scanChain(Ref Object, uint64_t PlainRefs);
  template <bool Interior> void scanAll();
  void scanRemembered();
  bool isSettled(uintptr_t Address) const;
  bool isPlainSlot(uintptr_t Address);
  void scanRememberedWord(uintptr_t Address);
  void scanRememberedBatch();
  void keepAroundPins(Block &B);
  void releaseCondemned();

  Heap &H;
  RootSet &Roots;
  /// Survivors that stay young, and small and other ones that grow old. Small
  /// objects have a region of their own so that they fill the small holes.
  Destination Destinations[3];
  /// Copies wait here to be scanned, so depth costs no recursion, and children
  /// land near their parents.
  Vector<Ref> Unscanned;
  Vector<Block *> From;
  Vector<RememberedSet::WrittenBlock> Written;
  Vector<uintptr_t> Batch;
  WeakProcessor Weaks;
  AmbiguousPins Ambiguous{H};
  /// While marking is under way: the old addresses that unions hold.
  Vector<uintptr_t> UnionTargets;
  StartIndexer Starts;
  /// The object whose trace callback is running.
  Ref Traced;
  /// The last holder of a remembered word, and the last that was read whole.
  Ref LastHolder, Retraced;
  size_t LastHolderBytes = 0;
  AddressMap<bool> RetracedLarge;
  CollectionResult Result;
  ShapeCache Shapes;
};

} // namespace seedpoint

#endif
