// Finds the live objects, and moves nothing. It marks either all at once, for a
// compaction, or the old objects alone, in slices between which the program
// runs.
//
// An object is scanned when it is marked. Between slices this holds:
//
//   If a marked object refers to an old one that is unmarked, then that one is
//   on the mark stack, or the slot is remembered.
//
// The barrier keeps it true, since old blocks are watched while marking is
// under way. Every slice follows a minor collection, which pushes each unmarked
// old object that a remembered slot or a young survivor refers to, and marks
// what it promotes. Roots have no barrier, so marking ends only in a slice that
// scans them all and then empties the stack.
#ifndef SEEDPOINT_COLLECT_MARKER_H
#define SEEDPOINT_COLLECT_MARKER_H

#include "collect/AmbiguousPins.h"
#include "collect/Shapes.h"
#include "collect/WeakProcessor.h"
#include "roots/RootSet.h"

namespace seedpoint {

class Marker : sp_tracer {
public:
  constexpr Marker(Heap &H, RootSet &Roots)
      : sp_tracer{traceSlot, traceWeak}, Ambiguous(H), H(H), Roots(Roots) {}

  /// Starts marking in slices. Every block has been swept.
  void begin();
  /// Call just after a minor collection. Does about Work units, each of which
  /// is an object or a few slots. True if marking has ended.
  bool advance(uint64_t Work);
  /// Stops marking in slices, and clears every mark.
  void abandon();

  /// Marks young and old objects, and fills each block's Slots. Returns the
  /// objects whose trace callbacks report slots outside the heap.
  const Vector<Ref> &markForCompaction(size_t HelperCount);
  /// The objects that it found in ambiguous words.
  AmbiguousPins Ambiguous;

  /// The work done, and the bytes marked by it, since marking last began.
  uint64_t workDone() const { return WorkDone; }
  uint64_t bytesTraced() const { return WordsTraced * WordBytes; }
  /// The part of those that the last marking kept only for finalizers.
  uint64_t bytesRevived() const { return BytesRevived; }

  // For WeakProcessor.
  bool survives(Ref Object) const {
    return !(H.stateOf(Object) & Scope) || H.blockOf(Object).isMarked(Object);
  }
  void keep(Slot Place);
  Ref revive(Ref Object) {
    if (!survives(Object))
      H.Grey.push(Object);
    return Object;
  }
  bool drain();
  /// Scans every root, or just those whose owner has been reached.
  void scanRoots(OwnedRoots *Owned = nullptr);

private:
  static void traceSlot(sp_tracer &Self, Slot Place);
  static void traceWeak(sp_tracer &Self, Ref Object);

  void start(bool Compacting);
  void finish();
  bool reach(Ref Object);
  template <bool Compacting> void follow(Slot Place);
  bool reachUnionWord(Slot Place);
  template <bool Compacting> void visitUnusual(Ref Object, Block &B);
  template <bool Compacting> void scanUnusual(Ref Object, size_t Elements);
  template <bool Compacting> void continueLargeObject();
  template <bool Compacting, bool Interior> void drainStack();
  template <bool Compacting> bool drainAll();
  void drainWithHelpers();
  void visitLarge(Ref Object);

  Heap &H;
  RootSet &Roots;
  WeakProcessor Weaks;
  /// The states of the blocks that are being marked.
  uint8_t Scope = 0;
  size_t Helpers = 0;
  /// A slice stops when the first of these reaches the second.
  uint64_t WorkDone = 0, WorkLimit = 0;
  uint64_t WordsTraced = 0, BytesRevived = 0;
  /// The heap's WeakTableBytes when marking began, and the part of it found.
  size_t WeakBytesBefore = 0, WeakBytesFound = 0;
  Vector<Ref> WithOutsideSlots;
  bool SawOutsideSlot = false;
  ShapeCache Shapes;
};

} // namespace seedpoint

#endif
