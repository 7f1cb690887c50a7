#include "collect/Copier.h"

#include <algorithm>
#include <string.h>

namespace seedpoint {
namespace {

constexpr size_t PrefetchBytes = 1024;
constexpr size_t SmallObjectBytes = 128;

/// A union's word is checked against its block's starts before it is followed,
/// which would be one miss after another. Any word may be a child here.
[[gnu::always_inline]] inline void prefetchChildren(const Heap &H, Ref Object) {
  constexpr size_t MostWords = 4;
  size_t Words = least(typeOf(Object)->head.size / WordBytes, MostWords);
  for (size_t I = 0; I < Words; ++I)
    if (uintptr_t Child = Object.words()[I]; H.stateOf(Child) & Condemned) {
      __builtin_prefetch(wordAt(Child - WordBytes), 1);
      __builtin_prefetch(
          wordAt(addressOf(H.blockOf(Child).Starts) + wordIndex(Child) / 8));
    }
}

} // namespace

[[gnu::always_inline]] inline Copier::Destination &
Copier::destination(uint8_t State, size_t Bytes) {
  size_t GrowsOld = State / Promoted;
  if (Bytes > SmallObjectBytes) [[unlikely]]
    return Destinations[2 * GrowsOld];
  return Destinations[GrowsOld];
}

/// What is promoted while marking is under way is marked, as it is scanned
/// here.
void Copier::close(Destination &To) {
  if (&To != Destinations && To.Begin < To.Top) {
    Result.PromotedBytes += To.Top - To.Begin;
    if (H.isMarking())
      H.blockOf(To.Begin).mark(To.Begin, To.Top);
  }
  H.close(To);
  To.Begin = 0;
}

void Copier::refill(Destination &To, size_t Bytes) {
  close(To);
  bool GrowsOld = &To != Destinations;
  if (!GrowsOld || !H.openHole(Old, Bytes, To)) {
    Block *Next = H.takeBlocks(1, GrowsOld ? Old : Young | Aged);
    SP_CHECK(Next, "out of memory in the middle of a collection");
    static_cast<Region &>(To) = H.openBlock(*Next);
  }
  To.Begin = To.Top;
}

void Copier::promoteLarge(Ref Object) {
  Block &First = H.blockOf(Object);
  H.makeOld(First);
  First.LiveWords = H.isMarking();
}

/// For large and aligned objects, and the first of each type.
[[gnu::noinline]] Ref Copier::evacuateSlowly(Ref Object, uint8_t State) {
  Weaks.reached(Object);
  const sp_type &Type = *typeOf(Object);
  Ref Copy = Object;
  if (State & Large) {
    promoteLarge(Object);
  } else {
    Shapes.learn(headerOf(Object));
    size_t Head = headerBytes(headerOf(Object));
    size_t Bytes = Head + payloadBytes(Object);
    Destination &To = destination(State, Bytes);
    if (paddingAt(To.Top, Head, Type.align) + Bytes > To.room())
      refill(To, mostPadding(Type.align) + Bytes);
    size_t Padding = paddingAt(To.Top, Head, Type.align);
    writeFiller(To.Top, Padding);
    memcpy(wordAt(To.Top + Padding), wordAt(Object.address() - Head), Bytes);
    Copy = Ref(To.Top + Padding + Head);
    To.Top += Padding + Bytes;
    SP_ASSERT(To.Top <= To.End);
    headerOf(Object) = Copy.address() | ForwardedTag;
    ++Result.ObjectsMoved;
    Result.SurvivorBytes += Bytes;
    H.Events.noteMove(Object, Copy, Bytes, &Type);
  }
  if (hasSlots(Type))
    Unscanned.push(Copy);
  return Copy;
}

/// For the end of a region, where nothing may be written past the object.
[[gnu::noinline]] uintptr_t Copier::copyExactly(Destination &To,
                                                uintptr_t Begin, size_t Bytes) {
  if (Bytes > To.room())
    refill(To, Bytes);
  uintptr_t Top = To.Top;
  To.Top = Top + Bytes;
  if (Bytes - 2 * WordBytes > 2 * WordBytes) {
    memcpy(wordAt(Top), wordAt(Begin), Bytes);
  } else {
    size_t Last = Bytes - 2 * WordBytes;
    memcpy(wordAt(Top), wordAt(Begin), 2 * WordBytes);
    memcpy(wordAt(Top + Last), wordAt(Begin + Last), 2 * WordBytes);
  }
  return Top;
}

/// Moves a small object, and leaves its slots to the caller.
[[gnu::always_inline]] inline Ref Copier::copy(Ref Object, uint8_t State,
                                               const Shape &Form) {
  size_t Head = WordBytes, Bytes = Form.Bytes;
  if (Form.Header & SP_HEADER_ARRAY) {
    Head += WordBytes;
    Bytes = Form.arrayBytes(Object);
  }
  Destination &To = destination(State, Bytes);
  uintptr_t Top = To.Top, Begin = Object.address() - Head;
  // The copy may write a little past the object.
  if (Top + Bytes + BlockSlack > To.End) [[unlikely]] {
    Top = copyExactly(To, Begin, Bytes);
  } else {
    To.Top = Top + Bytes;
    // Objects that refer to each other were mostly allocated close together,
    // the one that is referred to first.
    __builtin_prefetch(wordAt(Begin - PrefetchBytes / 4), 1);
    __builtin_prefetch(wordAt(Begin - PrefetchBytes), 1);
    __builtin_prefetch(wordAt(Begin + PrefetchBytes), 1);
    __builtin_prefetch(wordAt(Top + PrefetchBytes), 1);
    memcpy(wordAt(Top), wordAt(Begin), BlockSlack);
    for (size_t Done = BlockSlack; Done < Bytes; Done += BlockSlack) {
      memcpy(wordAt(Top + Done), wordAt(Begin + Done), BlockSlack);
      // Hides the loop's shape, or it would become a call.
      __asm__("" : "+r"(Done));
    }
  }
  headerOf(Object) = (Top + Head) | ForwardedTag;
  ++Result.ObjectsMoved;
  Result.SurvivorBytes += Bytes;
  H.Events.noteMove(Object, Ref(Top + Head), Bytes, typeIn(Form.Header));
  return Ref(Top + Head);
}

[[gnu::always_inline]] inline Ref Copier::evacuate(Ref Object, uint8_t State) {
  uintptr_t Header = headerOf(Object);
  if (Header & (ForwardedTag | PinnedBit))
    return Header & ForwardedTag ? Ref(Header - ForwardedTag) : Object;
  const Shape &Form = Shapes.entryFor(Header);
  if (Form.Header != Header || State & Large) [[unlikely]]
    return evacuateSlowly(Object, State);
  Ref Copy = copy(Object, State, Form);
  if (Form.HasSlots)
    Unscanned.push(Copy);
  Weaks.reached(Object);
  return Copy;
}

/// The functions that move a slot's object return whether that is now young.
[[gnu::always_inline]] inline bool Copier::moveFrom(Slot Place, Ref Object,
                                                    uint8_t State) {
  Ref Copy = evacuate(Object, State);
  Place.follow(Object, Copy);
  return H.stateByte(Copy.address()) & Young;
}

/// For an address in a condemned block, which may be anywhere in an object or
/// in none.
[[gnu::noinline]] bool Copier::moveAround(Slot Place, uintptr_t Address,
                                          uint8_t State) {
  Ref Object = H.findObject(Address);
  return Object && moveFrom(Place, Object, State);
}

/// A union's word may point anywhere, even into a region that is being filled,
/// so an old block is searched only when copying is over.
[[gnu::noinline]] bool Copier::moveUnionWord(Slot Place) {
  uintptr_t Address = Place.target(H.Tags);
  uint8_t State = H.stateOf(Address);
  if ((State & (Old | Condemned)) == Old && H.isMarking())
    UnionTargets.push(Address);
  if (!(State & Condemned))
    return State & Young;
  if (Place.isAmbiguous()) {
    SP_ASSERT(!H.findObject(Address) ||
              headerOf(H.findObject(Address)) & PinnedBit);
    return State & Young;
  }
  __builtin_prefetch(wordAt(Address - WordBytes), 1);
  __builtin_prefetch(wordAt(Address + 3 * WordBytes), 1);
  Starts.prepare(H, Address);
  if (!isKnownStart(H.blockOf(Address), Address))
    return moveAround(Place, Address, State);
  if (!(headerOf(Ref(Address)) & ForwardedTag))
    prefetchChildren(H, Ref(Address));
  return moveFrom(Place, Ref(Address), State);
}

void Copier::markUnionTargets() {
  for (uintptr_t Address : UnionTargets)
    if (const WordMap *Marks = H.blockOf(Address).Marks;
        !Marks || !Marks->has(Address - 1))
      if (Ref Object = H.findObject(Address))
        H.Grey.push(Object);
  UnionTargets.shrink();
}

[[gnu::always_inline]] inline bool Copier::move(Slot Place) {
  if (Place.isInUnion())
    return moveUnionWord(Place);
  Ref Object(Place.target(H.Tags));
  uint8_t State = H.stateOf(Object);
  if (!(State & Condemned)) {
    // Marking relies on this. See Marker.h.
    if ((State & (Old | Watched)) == (Old | Watched) && H.isMarking() &&
        !H.blockOf(Object).isMarked(Object))
      H.Grey.push(Object);
    return State & Young;
  }
  if (H.hasInteriorSlots() &&
      !isKnownStart(H.blockOf(Object), Object.address())) [[unlikely]] {
    Starts.prepare(H, Object.address());
    return moveAround(Place, Object.address(), State);
  }
  return moveFrom(Place, Object, State);
}

[[gnu::always_inline]] inline void Copier::update(Slot Place) {
  if (move(Place) && H.stateByte(Place.address()) & Old)
    H.Remembered.add(Place);
}

[[gnu::noinline]] void Copier::keep(Slot Place) { update(Place); }

Ref Copier::revive(Ref Object) {
  uint8_t State = H.stateOf(Object);
  return State & Condemned ? evacuate(Object, State) : Object;
}

/// The slot may be anywhere, such as in a table that the object owns.
void Copier::traceSlot(sp_tracer &Self, Slot Place) {
  auto &C = static_cast<Copier &>(Self);
  if (C.move(Place) && C.H.isOld(C.Traced))
    C.H.Remembered.add(C.Traced);
}

void Copier::traceWeak(sp_tracer &Self, Ref Object) {
  static_cast<Copier &>(Self).Weaks.found(Object);
}

[[gnu::noinline]] void Copier::scanUnusual(Ref Object) {
  forEachSlot(Object, [&](Slot Place)
                          __attribute__((always_inline)) { update(Place); });
  Traced = Object;
  runTraceCallback(Object, *this);
}

/// For one that this collection has promoted. Its old objects are left to the
/// marker, which can take many slices over them.
[[gnu::noinline]] void Copier::scanLargeArray(Ref Array) {
  constexpr size_t Ahead = 16 * WordBytes;
  if (H.isMarking())
    H.Grey.LargeObjects.push({Array, 0});
  uintptr_t Last = endOf(Array) - WordBytes;
  auto Update = [&](Slot Place) __attribute__((always_inline)) {
    uintptr_t Later = *wordAt(least(Place.address() + Ahead, Last));
    __builtin_prefetch(
        wordAt(H.stateByte(Later) & Condemned ? Later - WordBytes : Last), 1);
    if (H.stateOf(Place.target(H.Tags)) & (Young | Condemned))
      update(Place);
  };
  const sp_type &Type = *typeOf(Array);
  size_t Done = 0, Length = lengthOf(Array);
  forEachSlot(Array.address(), Type.head, Update);
  // Most of a table that has just grown is null or old.
  if (Type.element.size == WordBytes && Type.element.refs) {
    constexpr size_t Group = 32;
    const BlockTable Table = H;
    const uintptr_t *Words = wordAt(Array.address() + Type.head.size);
    for (; Done + Group <= Length; Done += Group) {
      uint8_t States = 0;
      for (size_t I = Done; I < Done + Group; ++I)
        States |= Table.stateByte(Words[I]);
      if (States & (Young | Condemned))
        forEachElementSlot(Array, Done, Done + Group, Update);
    }
  }
  forEachElementSlot(Array, Done, Length, Update);
}

/// The first child is scanned first, so a walk in field order reads forward.
[[gnu::always_inline]] inline void Copier::reverseUnscanned(size_t From) {
  if (Unscanned.size() > From + 1) [[unlikely]]
    std::reverse(Unscanned.begin() + From, Unscanned.end());
}

/// Scans an object with plain references, then the first child that has some,
/// and so on. A child's slots are read where it was, which is known sooner than
/// where it goes.
template <bool Interior>
[[gnu::always_inline]] inline void Copier::scanChain(Ref Object,
                                                     uint64_t PlainRefs) {
  struct {
    Ref From, To;
    uint64_t Refs;
  } Here, Next = {Object, Object, PlainRefs};
  while (Next.Refs) {
    Here = Next;
    Next.Refs = 0;
    size_t Before = Unscanned.size();
    for (; Here.Refs; Here.Refs &= Here.Refs - 1) {
      size_t Index = __builtin_ctzll(Here.Refs);
      Ref Child(Here.From.words()[Index]), Copy;
      uint8_t State = H.stateOf(Child);
      if (!(State & Watched))
        continue;
      Slot Place(Here.To.words() + Index);
      if ((State & (Condemned | Large)) != Condemned) {
        keep(Place);
        continue;
      }
      uintptr_t Header = wordBefore(Child);
      const Shape &Form = Shapes.entryFor(Header);
      if (Interior &&
          !(Form.Header == Header
                ? isKnownStart(H.blockOf(Child), Child.address(), Header)
                : isKnownStart(H.blockOf(Child), Child.address()))) {
        keep(Place);
        continue;
      }
      if (Form.Header == Header) [[likely]] {
        Copy = copy(Child, State, Form);
        if (Form.PlainRefs && !Next.Refs)
          Next = {Child, Copy, Form.PlainRefs};
        else if (Form.HasSlots)
          Unscanned.push(Copy);
      } else if (Header & ForwardedTag) {
        Copy = Ref(Header - ForwardedTag);
      } else {
        keep(Place);
        uint64_t Refs = Header & PinnedBit ? 0 : plainRefs(*typeIn(Header));
        if (Refs && !Next.Refs)
          Next = {Child, Unscanned.pop(), Refs};
        continue;
      }
      Here.To.words()[Index] = Copy.address();
      if (!(State & Promoted) && H.stateByte(Place.address()) & Old)
        H.Remembered.add(Place);
    }
    reverseUnscanned(Before);
  }
}

template <bool Interior> void Copier::scanAll() {
  bool NeedsCare = Weaks.awaitsKeys();
  while (!Unscanned.empty()) {
    Ref Object = Unscanned.pop();
    if (uint64_t Refs = plainRefs(*typeOf(Object)); Refs && !NeedsCare) {
      scanChain<Interior>(Object, Refs);
    } else {
      size_t Before = Unscanned.size();
      if (H.stateByte(Object.address()) & Large && lengthOf(Object) &&
          !typeOf(Object)->trace)
        scanLargeArray(Object);
      else
        scanUnusual(Object);
      reverseUnscanned(Before);
    }
  }
}

bool Copier::drain() {
  H.hasInteriorSlots() ? scanAll<true>() : scanAll<false>();
  return true;
}

void Copier::scanRoots(OwnedRoots *Owned) {
  RootLambda Visitor([&](uintptr_t *Word, unsigned Kind) -> bool {
    Slot Root(Word, Kind);
    uintptr_t Address = Root.target(H.Tags);
    uint8_t State = H.stateOf(Address);
    if (!(State & Condemned))
      return State & Young;
    ++Result.YoungRoots;
    return Root.isAmbiguous() ? moveUnionWord(Root)
                              : moveAround(Root, Address, State);
  });
  Weaks.Owners.takeFrom(Roots, Visitor);
  if (Owned)
    Roots.scanOwned(*Owned, StackScan::Minor, Visitor);
  else
    Roots.scan(StackScan::Minor, Visitor);
  Result.RootsRead += Visitor.SlotsVisited;
}

bool Copier::prepare() const {
  // Packing in another order can leave each block almost half empty.
  return H.Supply.prepare(2 * H.YoungBlocks.size() + 3);
}

CollectionResult Copier::collect(Promotion Rule) {
  Result = {};
  Starts = {};
  HeldPins Held(Roots, StackScan::Minor);
  Ambiguous.findYoung(Roots);
  Ambiguous.hold();
  H.Supply.expectYoungToDie(H.YoungBlocks.size());
  condemn(Rule);
  holdPins(Rule);
  scanRemembered();
  scanRoots();
  Result.RevivedBytes = Weaks.finish(*this, H, /*OldToo=*/false);
  for (Destination &To : Destinations)
    close(To);
  releaseCondemned();
  markUnionTargets();
  Ambiguous.release();
  H.promoteTables();
  Unscanned.shrink();
  Shapes.clear();
  return Result;
}

} // namespace seedpoint
