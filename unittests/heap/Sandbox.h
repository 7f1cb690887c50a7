// A heap of a test's own, with no threads and plain roots.
#ifndef SEEDPOINT_UNITTESTS_HEAP_SANDBOX_H
#define SEEDPOINT_UNITTESTS_HEAP_SANDBOX_H

#include "Native.h"

#include "collect/HeapCollector.h"
#include "collect/Placement.h"
#include "inspect/Verifier.h"

namespace heaptest {

using namespace seedpoint;

struct Sandbox final : RootSet {
  Sandbox() {
    H.reserve(size_t(1) << 28);
    Collector.Pace.start({});
  }

  void scan(StackScan, RootVisitor &Visitor) override {
    Visitor.visitRun(addressOf(Roots), {0, 4, WordBytes, SP_SLOT_REF});
    Visitor.visitRun(addressOf(&Ambiguous),
                     {0, 1, WordBytes, SP_SLOT_AMBIGUOUS});
  }

  /// It never collects.
  template <class T> T *make(const sp_type &Type, size_t Length) {
    Ref Made = Placement(&Type, Length).place(H, Collector.Pace, Buffer);
    Buffer.revoke(H);
    return reinterpret_cast<T *>(Made.words());
  }
  Pair *pair(uint64_t Value, Pair *Left = nullptr) {
    Pair *Made = make<Pair>(PairType, 0);
    *Made = {Left, nullptr, Value};
    return Made;
  }
  Pair *list(uint64_t Length) {
    Pair *List = nullptr;
    for (uint64_t I = 1; I <= Length; ++I)
      List = pair(I, List);
    return List;
  }

  /// A store with the barrier of abi.h.
  void store(Pair *&Field, Pair *Value) {
    Field = Value;
    if (H.stateByte(bits(&Field)) & SP_BLOCK_OLD &&
        H.stateByte(bits(Value)) & SP_BLOCK_YOUNG)
      H.Remembered.add(Slot(wordAt(bits(&Field))));
  }

  CollectionResult collect(Kind What) {
    Buffer.seal(H);
    CollectionPlan Plan = Collector.planRequested(What, Cause::Explicit);
    return Collector.run(Plan);
  }
  /// One pause of marking, which frees what is dead if it is the last.
  bool slice(uint64_t Work) {
    collect(Kind::Promote);
    bool Ended = Marks.advance(Work);
    if (Ended)
      H.reclaimUnmarked();
    H.checkInvariants();
    return Ended;
  }
  void beginMarking() {
    H.sweepSome(SIZE_MAX);
    Marks.begin();
  }
  /// Gives the number of slices that it took.
  size_t finishMarking(uint64_t Work) {
    size_t Slices = 1;
    while (!slice(Work))
      ++Slices;
    return Slices;
  }

  bool exists(const void *Object) { return bool(H.findObject(bits(Object))); }
  const detect::Violation *verify() {
    Buffer.seal(H);
    return Verify.run();
  }

  Heap H;
  HeapCollector Collector{H, *this};
  Marker Marks{H, *this};
  detect::Verifier Verify{H, *this};
  sp_mutator Mutator = {};
  AllocationBuffer Buffer = {&Mutator};
  Pair *Roots[4] = {};
  Pair *Ambiguous = nullptr;
};

} // namespace heaptest

#endif
