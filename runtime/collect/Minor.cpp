// Copies the young objects that roots and remembered slots reach.
//
// Every old slot that holds a young object is remembered: the barrier records
// the program's stores, and this file records each old slot that it leaves
// pointing at a young survivor. So no other old object need be read.
//
// Copies wait on an explicit stack, so depth costs no recursion, and children
// land near their parents.
#include "collect/Minor.h"

#include "collect/Weakness.h"
#include "heap/RememberedSet.h"
#include "threads/AllRoots.h"

#include <string.h>

namespace seedpoint {
namespace {

constexpr size_t PrefetchBytes = 512;

class Copier : sp_tracer {
public:
  constexpr Copier() : sp_tracer{traceSlot, traceWeak} {}

  Outcome collect(Promotion Rule);

  // For Weakness.
  bool survives(uintptr_t Object) const {
    uint8_t State = stateOf(Object);
    return !(State & Condemned) ||
           (headerOf(Object) & (ForwardedTag | StaysBit));
  }
  void keep(uintptr_t *Slot) { update(Slot, SP_SLOT_REF); }
  uintptr_t revive(uintptr_t Object) {
    uint8_t State = stateOf(Object);
    return State & Condemned ? evacuate(Object, State) : Object;
  }
  void drain();

private:
  static void traceSlot(sp_tracer &Self, uintptr_t *Slot, unsigned Kind);
  static void traceWeak(sp_tracer &Self, uintptr_t Object);

  void condemn(Promotion Rule);
  uintptr_t evacuate(uintptr_t Object, uint8_t State);
  uintptr_t evacuateUnusual(uintptr_t Object, uint8_t State);
  bool move(uintptr_t *Slot, unsigned Kind);
  void update(uintptr_t *Slot, unsigned Kind);
  void scanUnusual(uintptr_t Object);
  void scanRoots();
  void scanRemembered();
  void scanRememberedWord(uintptr_t Address);
  void releaseAroundPins(Block &B);
  void releaseCondemned();

  Cursor &destination(uint8_t State) {
    return State & Promoted ? OldCursor : Survivors;
  }

  Cursor Survivors;
  Vector<uintptr_t> Grey;
  Vector<Block *> From, Written;
  Weakness Weaks;
  /// The object whose trace callback is running, or that was last retraced.
  uintptr_t Traced = 0;
  AddressMap<bool> RetracedLarge;
  Outcome Result;
} TheCopier;

/// Objects with a length or an alignment, large ones, and the first of a block.
[[gnu::noinline]] uintptr_t Copier::evacuateUnusual(uintptr_t Object,
                                                    uint8_t State) {
  Weaks.reached(Object);
  const sp_type &Type = *typeOf(Object);
  uintptr_t Copy = Object;
  if (State & Large) {
    setState(blockOf(Object), Old | Large);
  } else {
    size_t Head = headerBytes(headerOf(Object));
    size_t Bytes = Head + payloadBytes(Object);
    Cursor &To = destination(State);
    if (paddingAt(To.Top, Head, Type.align) + Bytes > To.room()) {
      To.record();
      Block *Next = takeBlocks(1, &To == &OldCursor ? Old : Young | Aged);
      SP_CHECK(Next, "out of memory in the middle of a collection");
      To.open(*Next);
    }
    size_t Padding = paddingAt(To.Top, Head, Type.align);
    writeFiller(To.Top, Padding);
    Copy = To.Top + Padding + Head;
    To.Top += Padding + Bytes;
    memcpy(wordAt(Copy - Head), wordAt(Object - Head), Bytes);
    headerOf(Object) = Copy | ForwardedTag;
    ++Result.ObjectsMoved;
    Result.LiveBytes += Bytes;
    if (MovedObserver)
      MovedObserver(Object, Copy, Bytes, &Type);
  }
  if (hasSlots(Type))
    Grey.push(Copy);
  return Copy;
}

[[gnu::always_inline]] inline uintptr_t Copier::evacuate(uintptr_t Object,
                                                         uint8_t State) {
  uintptr_t Header = headerOf(Object);
  if (Header & (ForwardedTag | StaysBit | SP_HEADER_ARRAY)) {
    if (Header & ForwardedTag)
      return Header - ForwardedTag;
    return Header & StaysBit ? Object : evacuateUnusual(Object, State);
  }
  const auto &Type = *reinterpret_cast<const sp_type *>(Header);
  size_t Bytes = WordBytes + alignUp(Type.head.size, WordBytes);
  Cursor &To = destination(State);
  // A large object either fits no block or is aligned.
  if (Bytes > To.room() || Type.align > WordBytes || MovedObserver) [[unlikely]]
    return evacuateUnusual(Object, State);

  uintptr_t Top = To.Top, Copy = Top + WordBytes;
  To.Top = Top + Bytes;
  // Objects that refer to each other were mostly allocated close together.
  __builtin_prefetch(wordAt(Object - PrefetchBytes), 1);
  __builtin_prefetch(wordAt(Object + PrefetchBytes), 1);
  size_t Done = 0;
  do
    memcpy(wordAt(Top + Done), wordAt(Object - WordBytes + Done), BlockSlack);
  while ((Done += BlockSlack) < Bytes);
  headerOf(Object) = Copy | ForwardedTag;
  ++Result.ObjectsMoved;
  Result.LiveBytes += Bytes;
  if (hasSlots(Type.head) || Type.trace)
    Grey.push(Copy);
  Weaks.reached(Object);
  return Copy;
}

/// Returns whether the slot now holds a young object.
[[gnu::always_inline]] inline bool Copier::move(uintptr_t *Slot,
                                                unsigned Kind) {
  uintptr_t Bits = *Slot, Object = referent(Bits, Kind);
  uint8_t State = stateOf(Object);
  if (!(State & Condemned))
    return State & Young;
  uintptr_t Copy = evacuate(Object, State);
  *Slot = Copy + (Bits - Object);
  return stateByte(Copy) & Young;
}

[[gnu::always_inline]] inline void Copier::update(uintptr_t *Slot,
                                                  unsigned Kind) {
  if (move(Slot, Kind) && stateByte(addressOf(Slot)) & Old)
    rememberWord(addressOf(Slot));
}

/// The slot may be anywhere, such as in a table that the object owns.
void Copier::traceSlot(sp_tracer &Self, uintptr_t *Slot, unsigned Kind) {
  auto &C = static_cast<Copier &>(Self);
  if (C.move(Slot, Kind) && isOld(C.Traced))
    rememberObject(C.Traced);
}

void Copier::traceWeak(sp_tracer &Self, uintptr_t Object) {
  static_cast<Copier &>(Self).Weaks.found(Object);
}

[[gnu::noinline]] void Copier::scanUnusual(uintptr_t Object) {
  forEachSlot(Object,
              [&](uintptr_t *Slot, unsigned Kind)
                  __attribute__((always_inline)) { update(Slot, Kind); });
  Traced = Object;
  runTraceCallback(Object, *this);
}

void Copier::drain() {
  while (!Grey.empty()) {
    uintptr_t Object = Grey.pop(), Header = headerOf(Object);
    if (!hasOnlyNearRefs(Header)) {
      scanUnusual(Object);
      continue;
    }
    for (uint64_t Refs = typeIn(Header)->head.refs; Refs; Refs &= Refs - 1)
      update(wordAt(Object) + __builtin_ctzll(Refs), SP_SLOT_REF);
  }
}

void Copier::condemn(Promotion Rule) {
  Vector<Block *> Empty = From;
  From = YoungBlocks;
  YoungBlocks = Empty;
  for (Block *B : From) {
    uint8_t State = stateByte(startOf(*B));
    bool Promote =
        Rule == Promotion::All || (Rule == Promotion::Aged && State & Aged);
    setState(*B, State | Condemned | (Promote ? Promoted : 0));
    Result.NewBytes += B->Used;
  }
  // A pinned object's block grows old under it, while its neighbours leave.
  for (ObjectTable::Entry Pin : Pins.young()) {
    Block &B = blockOf(Pin.Object);
    uint8_t State = stateByte(Pin.Object);
    if (State & Large) {
      setState(B, Old | Large);
    } else {
      setState(B, (State & ~Young) | Old);
      B.HasPins = true;
      headerOf(Pin.Object) |= StaysBit;
    }
    Grey.push(Pin.Object);
  }
}

void Copier::scanRoots() {
  RootLambda Visitor([&](uintptr_t *Slot, unsigned Kind) -> bool {
    ++Result.RootsRead;
    uintptr_t Address = referent(*Slot, Kind);
    uint8_t State = stateOf(Address);
    if (!(State & Condemned))
      return State & Young;
    ++Result.YoungRoots;
    uintptr_t Object = findObject(Address);
    if (!Object)
      return false;
    uintptr_t Copy = evacuate(Object, State);
    *Slot += Copy - Object;
    return stateByte(Copy) & Young;
  });
  scanAllRoots(StackScan::Minor, Visitor);
}

void Copier::scanRememberedWord(uintptr_t Address) {
  const Block &B = blockOf(Address);
  uintptr_t Holder =
      B.LargeObject ? B.LargeObject : findObject(Address + WordBytes);
  if (!Holder)
    return;
  // A header stands for the whole object.
  if (Address >= Holder && !typeOf(Holder)->trace) {
    if (unsigned Kind = slotKindAt(Holder, Address); Kind != NoSlot)
      update(wordAt(Address), Kind);
    return;
  }
  // Only a callback knows its slots, so it runs again, but just once.
  if (Holder == Traced || (B.LargeObject && RetracedLarge.find(Holder)))
    return;
  if (B.LargeObject)
    RetracedLarge.insert(Holder) = true;
  Result.RootsRead += payloadBytes(Holder) / WordBytes;
  scanUnusual(Holder);
}

void Copier::scanRemembered() {
  Vector<Block *> Empty = Written;
  Written = RememberedBlocks;
  RememberedBlocks = Empty;
  // What is remembered from here on is for the next collection.
  for (Block *B : Written) {
    B->Scanning = B->Remembered;
    B->Remembered = nullptr;
  }
  Traced = 0;
  for (Block *B : Written) {
    B->Scanning->forEachWord(startOf(*B), [](uintptr_t Address) {
      __builtin_prefetch(wordAt(*wordAt(Address) - WordBytes), 1);
    });
    B->Scanning->forEachWord(startOf(*B), [&](uintptr_t Address) {
      ++Result.YoungRoots;
      scanRememberedWord(Address);
    });
    drain();
    releaseWordMap(B->Scanning);
  }
  Written.clear();
  RetracedLarge.release();
}

void Copier::releaseAroundPins(Block &B) {
  uintptr_t Gap = startOf(B), End = Gap + B.Used;
  for (uintptr_t At = Gap; At < End;) {
    Cell Here = cellAt(At);
    if (Here.Object && headerOf(Here.Object) & StaysBit) {
      headerOf(Here.Object) &= ~StaysBit;
      releaseCells(Gap, At);
      Result.NewLiveBytes += Here.End - At;
      Gap = Here.End;
    }
    At = Here.End;
  }
  releaseCells(Gap, End);
  discardTail(B);
  forgetStarts(B);
  setState(B, Old);
  B.HasPins = false;
  ++Result.PinnedBlocks;
}

void Copier::releaseCondemned() {
  Result.NewLiveBytes = Result.LiveBytes;
  for (Block *B : From) {
    if (B->HasPins)
      releaseAroundPins(*B);
    if (stateByte(startOf(*B)) & Old) {
      OldBlocks.push(B);
    } else {
      Result.Freed |= B->LargeObject != 0;
      releaseBlocks(*B);
    }
  }
  Result.Freed |= Result.NewLiveBytes < Result.NewBytes;
  From.clear();
}

Outcome Copier::collect(Promotion Rule) {
  Result = {};
  Survivors = {};
  condemn(Rule);
  scanRemembered();
  scanRoots();
  Weaks.finish(*this, /*Full=*/false);
  Survivors.record();
  OldCursor.record();
  releaseCondemned();
  promoteTables();
  Grey.shrink();
  return Result;
}

} // namespace

bool prepareMinor() {
  // Packing in another order can leave each block almost half empty.
  return prepareBlocks(2 * YoungBlocks.size() + 2);
}

Outcome collectMinor(Promotion Rule) { return TheCopier.collect(Rule); }

void promoteInPlace() {
  for (Block *B : YoungBlocks) {
    setState(*B, B->LargeObject ? Old | Large : Old);
    B->Untraced = true;
    OldBlocks.push(B);
  }
  YoungBlocks.clear();
  forgetRemembered();
  promoteTables();
}

} // namespace seedpoint
