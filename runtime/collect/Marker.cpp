#include "collect/Marker.h"

#include "collect/FetchQueue.h"
#include "collect/ParallelMarker.h"
#include "heap/Starts.h"

namespace seedpoint {

static constexpr uint64_t Unbounded = UINT64_MAX;

/// Returns whether the object is in scope. Whether it is marked already is
/// asked later, when the answer has had time to reach the cache.
[[gnu::always_inline]] inline bool Marker::reach(Ref Object) {
  if (!(H.stateOf(Object) & Scope))
    return false;
  H.Grey.push(Object);
  return true;
}

[[gnu::always_inline]] static inline WordMap &slotsOf(Heap &H, Block &B) {
  if (!B.Slots) [[unlikely]]
    B.Slots = H.Maps.take();
  return *B.Slots;
}

/// Returns whether the word must follow its object, if that moves.
[[gnu::noinline]] bool Marker::reachUnionWord(Slot Place) {
  uintptr_t Address = Place.target(H.Tags);
  Ref Object = H.stateOf(Address) & Scope ? H.findObject(Address) : Ref();
  if (!Object)
    return false;
  revive(Object);
  if (Place.isAmbiguous() && Scope & Young)
    Ambiguous.add(Object);
  return !Place.isAmbiguous();
}

template <bool Compacting>
[[gnu::always_inline]] inline void Marker::follow(Slot Place) {
  if ((Place.isInUnion() ? reachUnionWord(Place)
                         : reach(Ref(Place.target(H.Tags)))) &&
      Compacting)
    slotsOf(H, H.blockOf(Place.address())).add(Place.address());
}

void Marker::keep(Slot Place) {
  if (Scope & Young)
    follow<true>(Place);
  else
    follow<false>(Place);
}

void Marker::traceSlot(sp_tracer &Self, Slot Place) {
  auto &M = static_cast<Marker &>(Self);
  ++M.WorkDone;
  if (M.H.contains(Place.address()))
    M.keep(Place);
  else
    M.SawOutsideSlot |= M.reach(Ref(Place.target(M.H.Tags)));
}

void Marker::traceWeak(sp_tracer &Self, Ref Object) {
  auto &M = static_cast<Marker &>(Self);
  M.WeakBytesFound += WeakProcessor::tableBytesFor(typeOf(Object));
  M.Weaks.found(Object);
}

/// Scans the head, so many elements, and what the callback reports.
template <bool Compacting>
[[gnu::noinline]] void Marker::scanUnusual(Ref Object, size_t Elements) {
  size_t Slots = 0;
  auto Follow = [&](Slot Place) __attribute__((always_inline)) {
    ++Slots;
    follow<Compacting>(Place);
  };
  forEachSlot(Object.address(), typeOf(Object)->head, Follow);
  forEachElementSlot(Object, 0, Elements, Follow);
  WorkDone += Slots / 4;
  SawOutsideSlot = false;
  runTraceCallback(Object, *this);
  if (Compacting && SawOutsideSlot)
    WithOutsideSlots.push(Object);
}

[[gnu::noinline]] void Marker::visitLarge(Ref Object) {
  Block &First = H.blockOf(Object);
  if (First.LiveWords)
    return;
  First.LiveWords = 1;
  WordsTraced += payloadBytes(Object) / WordBytes;
  Weaks.reached(Object);
  if (hasSlots(*typeOf(Object)))
    H.Grey.LargeObjects.push({Object, 0});
}

template <bool Compacting> void Marker::continueLargeObject() {
  auto [Object, First, End] = H.Grey.takePiece();
  if (!First)
    scanUnusual<Compacting>(Object, 0);
  forEachElementSlot(Object, First, End,
                     [&](Slot Place) __attribute__((always_inline)) {
                       follow<Compacting>(Place);
                     });
  WorkDone += (End - First) * typeOf(Object)->element.size / (4 * WordBytes);
}

template <bool Compacting>
[[gnu::noinline]] void Marker::visitUnusual(Ref Object, Block &B) {
  if (!B.Marks)
    return visitLarge(B.LargeObject);
  Weaks.reached(Object);
  uintptr_t Begin = beginOf(Object), End = endOf(Object);
  B.mark(Begin, End);
  WordsTraced += (End - Begin) / WordBytes;
  if (Compacting) {
    ++B.LiveObjects;
    if (typeOf(Object)->align > WordBytes)
      B.LiveAligned = true;
  }
  scanUnusual<Compacting>(Object, lengthOf(Object));
}

/// Empties the stack, but not what it has spilled, unless the work runs out.
template <bool Compacting, bool Interior> void Marker::drainStack() {
  constexpr size_t MostNearRefs = 64;
  constexpr uint8_t InScope = Compacting ? Old | Young : Old;
  const BlockTable Table = H;
  MarkStack &Grey = H.Grey;
  Ref Room[FetchQueue::Depth], *Top = Grey.Top, *const Bottom = Grey.Bottom;
  FetchQueue Queue(Room);
  // While keys are awaited, every object takes the slow way.
  const Ref *const Full = Weaks.awaitsKeys() ? Bottom : Grey.End - MostNearRefs;
  size_t Words = 0;
  for (uint64_t Last = WorkLimit - WorkDone; Queue.popped() < Last;) {
    while (Top != Bottom && !Queue.full())
      Queue.push<Compacting>(*--Top, Table);
    if (Queue.empty())
      break;
    Ref Object = Queue.pop();
    Block &B = Table.blockOf(Object);
    WordMap *Marks = B.Marks;
    if (!Marks) [[unlikely]] {
      visitLarge(B.LargeObject);
      continue;
    }
    size_t Index = wordIndex(Object.address() - WordBytes);
    if (testBit(Marks->Bits, Index))
      continue;
    uintptr_t Header = wordBefore(Object);
    const Shape *Form = &Shapes.entryFor(Header);
    if (Form->Header != Header ||
        (Interior && !isKnownStart(B, Object.address(), Header))) [[unlikely]] {
      if (Interior && !(Object = H.findObject(Object.address())))
        continue;
      Header = headerOf(Object);
      Form = &Shapes.find(Header);
      Index = wordIndex(Object.address() - WordBytes);
    }
    if (!Form->IsPlain || Top >= Full) [[unlikely]] {
      Grey.Top = Top;
      visitUnusual<Compacting>(Object, B);
      Top = Grey.Top;
      Last = WorkLimit - least(WorkDone, WorkLimit);
      continue;
    }
    size_t IsArray = Header & SP_HEADER_ARRAY;
    size_t Length = (Object.words() - IsArray)[-1] >> SP_LENGTH_SHIFT;
    size_t Size = (Form->Bytes + Length * Form->ElementBytes + 7) / WordBytes;
    setBits(Marks->Bits, Index - IsArray, Size);
    B.LiveWords += Size;
    B.LiveObjects += Compacting;
    Words += Size;
    for (uint64_t Refs = Form->PlainRefs; Refs; Refs &= Refs - 1) {
      uintptr_t *Word = Object.words() + __builtin_ctzll(Refs);
      if (!(Table.stateOf(*Word) & InScope))
        continue;
      *Top++ = Ref(*Word);
      if (Compacting)
        slotsOf(H, B).add(addressOf(Word));
    }
  }
  Grey.Top = Top;
  WorkDone += Queue.popped();
  WordsTraced += Words;
  Queue.returnTo(Grey);
}

template <bool Compacting> bool Marker::drainAll() {
  while (WorkDone < WorkLimit && !H.Grey.empty()) {
    if (H.Grey.Top != H.Grey.Bottom || H.Grey.refill())
      H.hasInteriorSlots() ? drainStack<Compacting, true>()
                           : drainStack<Compacting, false>();
    else
      continueLargeObject<Compacting>();
  }
  Shapes.clear();
  return WorkDone < WorkLimit;
}

/// This thread first works alone for a while, so that a little work starts no
/// helpers. It does so for longer each time that they find little to do.
void Marker::drainWithHelpers() {
  Vector<Ref> Deferred;
  for (uint64_t Alone = 1 << 10; !Weaks.awaitsKeys();) {
    WorkLimit = WorkDone + Alone;
    if (drainAll<true>())
      break;
    uint64_t Words = ParallelMarker(H, Deferred).run(Helpers);
    WordsTraced += Words;
    Alone *= Words < 4 * Alone ? 2 : 1;
    for (Ref Object : Deferred)
      if (Block &B = H.blockOf(Object); !B.isMarked(Object))
        visitUnusual<true>(Object, B);
    Deferred.clear();
  }
  Deferred.release();
  WorkLimit = Unbounded;
}

bool Marker::drain() {
  WorkDone += Weaks.takeWork();
  if (!(Scope & Young))
    return drainAll<false>();
  if (Helpers)
    drainWithHelpers();
  return drainAll<true>();
}

/// Only unmarked objects are pushed, so that a later scan leaves less to do.
void Marker::scanRoots(OwnedRoots *Owned) {
  uint64_t Count = Owned ? 1 : H.Pins.size();
  if (!Owned)
    H.Pins.forEachObject([&](Ref Object) { revive(Object); });
  uintptr_t Last = 0;
  RootLambda Visitor([&](uintptr_t *Word, unsigned Kind) {
    ++Count;
    uintptr_t Address = Slot(Word, Kind).target(H.Tags);
    if (Slot Root(Word, Kind); Root.isAmbiguous())
      reachUnionWord(Root);
    else if (Address != Last && H.stateOf(Address) & Scope)
      revive(H.findObject(Last = Address));
    return false;
  });
  Weaks.Owners.takeFrom(Roots, Visitor);
  if (Owned)
    Roots.scanOwned(*Owned, StackScan::Inspect, Visitor);
  else
    Roots.scan(StackScan::Inspect, Visitor);
  WorkDone += Count;
  // Many roots must not keep a slice from ever reaching the end.
  if (WorkLimit != Unbounded)
    WorkLimit += Count;
}

void Marker::start(bool Compacting) {
  SP_ASSERT(H.Grey.empty());
  Scope = Compacting ? Old | Young : Old;
  // An object that dies between slices may still be traced.
  Exact = Compacting;
  WorkDone = WordsTraced = WeakBytesFound = 0;
  WeakBytesBefore = H.WeakTableBytes;
}

void Marker::finish() {
  WorkLimit = Unbounded;
  BytesRevived = Weaks.finish(*this, H, /*OldToo=*/true);
  // Settling the last weak references has pushed their targets, which are
  // marked. An entry must not outlive this marking, as its object may not.
  [[maybe_unused]] uint64_t Marked = WordsTraced;
  drain();
  SP_ASSERT(WordsTraced == Marked);
  H.WeakTableBytes += WeakBytesFound - WeakBytesBefore;
  SP_ASSERT(H.Grey.empty());
}

void Marker::begin() {
  start(/*Compacting=*/false);
  H.setMarking(true);
}

bool Marker::advance(uint64_t Work) {
  SP_ASSERT(H.isMarking());
  WorkLimit = WorkDone + Work;
  if (!Weaks.trace(*this, H) || !Weaks.forgetLiveWeaks(H, Work / 2 + 1))
    return false;
  HeldPins Held(Roots, StackScan::Inspect);
  scanRoots();
  if (!Weaks.trace(*this, H)) {
    Weaks.Owners.reset();
    return false;
  }
  finish();
  H.setMarking(false);
  return true;
}

void Marker::abandon() {
  H.setMarking(false);
  H.Grey.clear();
  Weaks.reset();
  for (Block *B : H.OldBlocks) {
    if (B->Marks && B->LiveWords)
      *B->Marks = {};
    B->LiveWords = 0;
  }
}

/// About the work that marking in slices would have done. It is read from the
/// result, because the work that was done depends on the helpers' timing.
static uint64_t estimateWork(const Vector<Block *> &Runs) {
  uint64_t Work = 0;
  for (const Block *First : Runs) {
    if (First->LargeObject && First->LiveWords &&
        hasSlots(typeOf(First->LargeObject)->element))
      Work += payloadBytes(First->LargeObject) / (4 * WordBytes);
    for (const Block *B = First; B < First + First->Count; ++B)
      if (B->Slots)
        for (uint64_t Word : B->Slots->Bits)
          Work += countBits(Word);
  }
  return Work;
}

const Vector<Ref> &Marker::markForCompaction(size_t HelperCount) {
  Helpers = HelperCount;
  SP_ASSERT(!H.isMarking());
  start(/*Compacting=*/true);
  WithOutsideSlots.shrink();
  for (Block *B : H.YoungBlocks)
    if (!B->LargeObject)
      B->Marks = H.Maps.take();
  WorkLimit = Unbounded;
  scanRoots();
  uint64_t ForRoots = WorkDone;
  finish();
  WorkDone =
      2 * ForRoots + estimateWork(H.OldBlocks) + estimateWork(H.YoungBlocks);
  return WithOutsideSlots;
}

} // namespace seedpoint
