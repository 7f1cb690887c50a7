// The first half of a full collection: finds what is live, and moves nothing.
#include "collect/Liveness.h"
#include "collect/Weakness.h"
#include "heap/Heap.h"
#include "threads/AllRoots.h"

#include <initializer_list>
#include <string.h>

namespace seedpoint {
namespace {

Vector<Liveness> AllLiveness;

bool isMarked(Liveness &L, uintptr_t Object) {
  uintptr_t Header = Object - WordBytes;
  return L.cardOf(Header).Marks & bit(wordIndex(Header));
}

class Marker : sp_tracer {
public:
  constexpr Marker() : sp_tracer{traceSlot, traceWeak, /*Exact=*/true} {}

  const Vector<uintptr_t> &mark();

  // For Weakness.
  bool survives(uintptr_t Object) const {
    Liveness *L = livenessOf(Object);
    return !L || isMarked(*L, Object);
  }
  void keep(uintptr_t *Slot) { follow(Slot, SP_SLOT_REF); }
  uintptr_t revive(uintptr_t Object) {
    if (!survives(Object))
      Grey.push(Object);
    return Object;
  }
  void drain();

private:
  static void traceSlot(sp_tracer &Self, uintptr_t *Slot, unsigned Kind);
  static void traceWeak(sp_tracer &Self, uintptr_t Object);

  /// Returns whether the object is in the heap. Whether it is marked already is
  /// asked later, when the answer has had time to reach the cache.
  [[gnu::always_inline]] bool reach(uintptr_t Object) {
    if (!inHeap(Object))
      return false;
    Grey.push(Object);
    return true;
  }
  [[gnu::always_inline]] void follow(uintptr_t *Slot, unsigned Kind) {
    if (uintptr_t At = addressOf(Slot); reach(referent(*Slot, Kind)))
      blockOf(At).Live->cardOf(At).Slots |= bit(wordIndex(At));
  }

  void visit(uintptr_t Object, Block &B);
  void visitUnusual(uintptr_t Object, Block &B);
  void runCallback(uintptr_t Object);
  void drainSmall();

  Vector<uintptr_t> Grey, GreyLarge, WithOutsideSlots;
  Weakness Weaks;
  bool SawOutsideSlot = false;
} TheMarker;

void Marker::traceSlot(sp_tracer &Self, uintptr_t *Slot, unsigned Kind) {
  auto &M = static_cast<Marker &>(Self);
  if (inHeap(addressOf(Slot)))
    M.follow(Slot, Kind);
  else
    M.SawOutsideSlot |= M.reach(referent(*Slot, Kind));
}

void Marker::traceWeak(sp_tracer &Self, uintptr_t Object) {
  static_cast<Marker &>(Self).Weaks.found(Object);
}

void Marker::runCallback(uintptr_t Object) {
  SawOutsideSlot = false;
  runTraceCallback(Object, *this);
  if (SawOutsideSlot)
    WithOutsideSlots.push(Object);
}

[[gnu::noinline]] void Marker::visitUnusual(uintptr_t Object, Block &B) {
  if (B.LargeObject) {
    B.Live->mark(wordIndex(Object - WordBytes), 1);
    GreyLarge.push(Object);
    return;
  }
  size_t Head = headerBytes(headerOf(Object));
  size_t Words = (Head + payloadBytes(Object)) / WordBytes;
  B.Live->mark(wordIndex(Object - Head), Words);
  B.LiveWords += Words;
  B.LiveAligned |= typeOf(Object)->align > WordBytes;
  forEachSlot(Object,
              [&](uintptr_t *Slot, unsigned Kind)
                  __attribute__((always_inline)) { follow(Slot, Kind); });
  runCallback(Object);
}

[[gnu::always_inline]] inline void Marker::visit(uintptr_t Object, Block &B) {
  Card &C = B.Live->cardOf(Object - WordBytes);
  size_t Shift = wordIndex(Object - WordBytes) % 64;
  if (C.Marks >> Shift & 1)
    return;
  ++B.LiveObjects;
  Weaks.reached(Object);
  uintptr_t Header = headerOf(Object);
  const sp_type &Type = *typeIn(Header);
  size_t Words = 1 + alignUp(Type.head.size, WordBytes) / WordBytes;
  if (!hasOnlyNearRefs(Header) || Type.align > WordBytes || Words >= 64)
    return visitUnusual(Object, B);
  B.LiveWords += Words;
  uint64_t Marks = bit(Words) - 1, Slots = 0;
  for (uint64_t Refs = Type.head.refs; Refs; Refs &= Refs - 1)
    if (reach(wordAt(Object)[__builtin_ctzll(Refs)]))
      Slots |= (Refs & -Refs) << 1;
  C.Marks |= Marks << Shift;
  C.Slots |= Slots << Shift;
  if (Shift + Words > 64) {
    (&C)[1].Marks |= Marks >> (64 - Shift);
    (&C)[1].Slots |= Slots >> (64 - Shift);
  }
}

/// An object waits its turn in a short queue while its memory is fetched.
void Marker::drainSmall() {
  constexpr size_t Depth = 16;
  struct {
    uintptr_t Object;
    Block *In;
  } Queue[Depth];
  for (size_t In = 0, Out = 0;;) {
    while (In - Out < Depth && !Grey.empty()) {
      uintptr_t Object = Grey.pop();
      Block &B = blockOf(Object);
      if (!B.Live)
        continue;
      __builtin_prefetch(&B.Live->cardOf(Object - WordBytes));
      __builtin_prefetch(wordAt(Object) - 1);
      __builtin_prefetch(wordAt(Object) + 2);
      Queue[In++ % Depth] = {Object, &B};
    }
    if (In == Out)
      return;
    visit(Queue[Out % Depth].Object, *Queue[Out % Depth].In);
    ++Out;
  }
}

/// A large object is traced a piece at a time, to keep the stack short.
void Marker::drain() {
  for (drainSmall(); !GreyLarge.empty(); drainSmall()) {
    uintptr_t Object = GreyLarge.pop();
    forEachSlot(Object, [&](uintptr_t *Slot, unsigned Kind)
                            __attribute__((always_inline)) {
                              follow(Slot, Kind);
                              if (Grey.size() >= 1024)
                                drainSmall();
                            });
    runCallback(Object);
  }
}

const Vector<uintptr_t> &Marker::mark() {
  WithOutsideSlots.shrink();
  for (const auto *Part : {&Pins.old(), &Pins.young()})
    for (ObjectTable::Entry Pin : *Part)
      reach(Pin.Object);
  RootLambda Visitor([&](uintptr_t *Slot, unsigned Kind) {
    reach(findObject(referent(*Slot, Kind)));
    if (Grey.size() >= 1024)
      drainSmall();
    return false;
  });
  scanAllRoots(StackScan::Inspect, Visitor);
  Weaks.finish(*this, /*Full=*/true);
  Grey.shrink();
  return WithOutsideSlots;
}

} // namespace

const Vector<uintptr_t> &markHeap() {
  AllLiveness.resize(BlocksInUse);
  // Marking reads it at random, so small pages would mean many TLB misses.
  if (size_t Bytes = BlocksInUse * sizeof(Liveness); Bytes >= ChunkBytes)
    preferHugePages(addressOf(AllLiveness.begin()), Bytes);
  Liveness *Next = AllLiveness.begin();
  for (const auto *List : {&OldBlocks, &YoungBlocks})
    for (Block *First : *List)
      for (size_t I = 0; I < First->Count; ++I)
        First[I].Live = Next++;
  return TheMarker.mark();
}

void releaseLiveness() {
  size_t Bytes = AllLiveness.size() * sizeof(Liveness);
  AllLiveness.shrink();
  if (AllLiveness.begin())
    memset(AllLiveness.begin(), 0, Bytes);
}

} // namespace seedpoint
