// The first half of a full collection: finds what is live, and moves nothing.
#include "collect/Liveness.h"
#include "collect/Weakness.h"
#include "heap/Heap.h"
#include "roots/AllRoots.h"

#include <initializer_list>
#include <string.h>

namespace seedpoint {
namespace {

Vector<Liveness> AllLiveness;

/// Null outside the heap and in free blocks.
Liveness *livenessOf(uintptr_t Address) {
  return inHeap(Address) ? blockOf(Address).Live : nullptr;
}

class Marker : sp_tracer {
public:
  constexpr Marker() : sp_tracer{traceSlot, traceWeak, /*Exact=*/true} {}

  const Vector<uintptr_t> &mark();

  // For Weakness.
  bool survives(uintptr_t Object) const {
    const Liveness *L = livenessOf(Object);
    return !L || testBit(L->Marks.Bits, wordIndex(Object - WordBytes));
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

  /// Returns whether the object is in the heap.
  [[gnu::always_inline]] bool reach(uintptr_t Object) {
    const Liveness *L = livenessOf(Object);
    if (L && !testBit(L->Marks.Bits, wordIndex(Object - WordBytes)))
      Grey.push(Object);
    return L;
  }
  [[gnu::always_inline]] void follow(uintptr_t *Slot, unsigned Kind) {
    if (uintptr_t At = addressOf(Slot); reach(referent(*Slot, Kind)))
      setBit(blockOf(At).Live->Slots.Bits, wordIndex(At));
  }

  void visit(uintptr_t Object);
  void visitUnusual(uintptr_t Object, Liveness &L);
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

[[gnu::noinline]] void Marker::visitUnusual(uintptr_t Object, Liveness &L) {
  if (blockOf(Object).LargeObject) {
    setBit(L.Marks.Bits, wordIndex(Object - WordBytes));
    GreyLarge.push(Object);
    return;
  }
  size_t Head = headerBytes(headerOf(Object));
  size_t Words = (Head + payloadBytes(Object)) / WordBytes;
  setBits(L.Marks.Bits, wordIndex(Object - Head), Words);
  L.Words += Words;
  L.Aligned |= typeOf(Object)->align > WordBytes;
  forEachSlot(Object,
              [&](uintptr_t *Slot, unsigned Kind) { follow(Slot, Kind); });
  runCallback(Object);
}

[[gnu::always_inline]] inline void Marker::visit(uintptr_t Object) {
  Liveness &L = *blockOf(Object).Live;
  size_t Index = wordIndex(Object - WordBytes);
  if (testBit(L.Marks.Bits, Index))
    return;
  ++L.Objects;
  Weaks.reached(Object);
  uintptr_t Header = headerOf(Object);
  const sp_type &Type = *typeIn(Header);
  size_t Words = 1 + alignUp(Type.head.size, WordBytes) / WordBytes;
  if ((Header & SP_HEADER_ARRAY) | Type.head.values | Type.head.run_count ||
      Type.trace || Type.align > WordBytes || Words > 64)
    return visitUnusual(Object, L);
  setBits(L.Marks.Bits, Index, Words);
  L.Words += Words;
  for (uint64_t Refs = Type.head.refs; Refs; Refs &= Refs - 1)
    if (size_t I = __builtin_ctzll(Refs); reach(wordAt(Object)[I]))
      setBit(L.Slots.Bits, Index + 1 + I);
}

/// An object waits its turn in a short queue while its memory is fetched.
void Marker::drainSmall() {
  constexpr size_t Depth = 16;
  uintptr_t Queue[Depth];
  for (size_t In = 0, Out = 0;;) {
    while (In - Out < Depth && !Grey.empty()) {
      uintptr_t Object = Queue[In++ % Depth] = Grey.pop();
      __builtin_prefetch(&headerOf(Object));
    }
    if (In == Out)
      return;
    visit(Queue[Out++ % Depth]);
  }
}

/// A large object is traced a piece at a time, to keep the stack short.
void Marker::drain() {
  for (drainSmall(); !GreyLarge.empty(); drainSmall()) {
    uintptr_t Object = GreyLarge.pop();
    forEachSlot(Object, [&](uintptr_t *Slot, unsigned Kind) {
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
