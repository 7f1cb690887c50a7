#include "collect/Allocate.h"

#include "collect/Policy.h"
#include "collect/Startup.h"
#include "heap/Types.h"
#include "threads/Transitions.h"

namespace seedpoint {
namespace {

/// No address space is larger, and sums of smaller sizes cannot overflow.
constexpr size_t MaxObjectBytes = size_t(1) << 47;

class Request {
public:
  Request(const sp_type *Type, size_t Length) : Type(Type), Length(Length) {
    __uint128_t Payload =
        Type->head.size + __uint128_t(Length) * Type->element.size;
    Head = (Type->element.size ? 2 : 1) * WordBytes;
    Bytes = Payload < MaxObjectBytes ? Head + alignUp(Payload, WordBytes)
                                     : size_t(Payload >> 64 ? -1 : Payload);
    Padded = Bytes + greatest(Type->align, WordBytes) - WordBytes;
  }

  size_t bytes() const { return Bytes; }
  bool isImpossible() const { return Bytes >= MaxObjectBytes; }
  bool isLarge() const { return Padded > BlockCapacity; }
  size_t blocks() const {
    return alignUp(Padded + BlockSlack, BlockBytes) / BlockBytes;
  }

  /// What it takes from the budget. That covers the room that it may waste, but
  /// not what it does waste, which would depend on earlier collections.
  size_t charge() const {
    if (isLarge())
      return blocks() * BlockBytes;
    return Padded > SP_INLINE_MAX_BYTES ? BlockBytes / (BlockCapacity / Padded)
                                        : Padded;
  }

  /// Zero if the heap is at its limit. The caller holds HeapLock.
  uintptr_t place(AllocationBuffer &Buffer) const {
    uintptr_t Object = isLarge() ? placeLarge() : placeSmall(Buffer);
    if (Object) {
      BytesCharged += charge();
      BytesSurcharged += charge() - Bytes;
      // A large object should not be promoted by the very next allocation.
      if (isLarge() && charge() > ThePacer.nurseryBytes())
        ThePacer.forgive(charge());
      Buffer.grant(ThePacer.budget());
    }
    return Object;
  }

private:
  static Block *take(size_t Count, uint8_t State) {
    if (!ThePacer.fitsLimit(Count))
      return nullptr;
    Block *First =
        takeBlocks(Count, State | (ThePacer.bornOld() ? Old : Young));
    if (First)
      First->Untraced = ThePacer.bornOld();
    return First;
  }

  uintptr_t placeSmall(AllocationBuffer &Buffer) const {
    uintptr_t &Top = Buffer.Mutator->top;
    if (paddingAt(Top, Head, Type->align) + Bytes > Buffer.roomInBlock()) {
      Block *Next = take(1, 0);
      if (!Next)
        return 0;
      Buffer.open(*Next);
    }
    size_t Padding = paddingAt(Top, Head, Type->align);
    writeFiller(Top, Padding);
    uintptr_t Begin = Top + Padding;
    Top = Begin + Bytes;
    memset(wordAt(Begin), 0, Bytes);
    return writeHeaders(Begin, Type, Length);
  }

  uintptr_t placeLarge() const {
    size_t Count = blocks();
    Block *First = take(Count, Large);
    if (!First)
      return 0;
    uintptr_t Start = startOf(*First);
    uintptr_t Object =
        writeHeaders(Start + paddingAt(Start, Head, Type->align), Type, Length);
    for (size_t I = 0; I < Count; ++I)
      First[I].LargeObject = Object;
    return Object;
  }

  const sp_type *Type;
  size_t Length;
  size_t Head, Bytes, Padded;
};

/// No lock is held and no collection is under way, so the handler may unwind.
[[noreturn]] void outOfMemory(const sp_type *Type, size_t Length,
                              const Request &Wanted) {
  // The call that owns these roots will not return to clear them.
  memset(ThisThread->Arguments, 0, sizeof ThisThread->Arguments);
  if (auto Handler = __atomic_load_n(&OutOfMemoryHandler, __ATOMIC_ACQUIRE))
    Handler(Wanted.bytes());
  if (Wanted.isImpossible())
    fatal("out of memory: the size of a '%s' with %zu elements overflows",
          nameOf(Type), Length);
  pthread_mutex_lock(&HeapLock);
  size_t Used = bytesInUse(), Limit = ThePacer.limitBytes();
  bool Refused = ThePacer.fitsLimit(Wanted.blocks());
  pthread_mutex_unlock(&HeapLock);
  fatal("out of memory: no room for a '%s' of %zu bytes, with %zu in use and a "
        "heap limit of %zu; %s",
        nameOf(Type), Wanted.bytes(), Used, Limit,
        Refused ? "the system refused more memory"
                : "SEEDPOINT_HEAP_LIMIT sets the limit");
}

/// Zero if the heap is exhausted.
uintptr_t collectAndPlace(Thread &Self, const Request &Wanted, Kind Scheduled,
                          const Frame &Caller) {
  if (Self.mayCollect() && isAskedToStop())
    answerSafepoint(Self, Kind::None, Caller);
  for (;;) {
    bool Pressed;
    uint64_t Period;
    {
      HeapAccess Held("allocation");
      Self.Buffer.revoke();
      Pressed = !Self.Inhibited && Wanted.charge() > ThePacer.budget();
      Period = ThePacer.period();
      if (!Pressed && Scheduled == Kind::None) {
        if (uintptr_t Object = Wanted.place(Self.Buffer))
          return Object;
        break;
      }
    }
    if (!Pressed) {
      answerSafepoint(Self, Scheduled, Caller);
      Scheduled = Kind::None;
      continue;
    }
    CollectionTurn Turn(Self, Caller);
    if (Period != ThePacer.period())
      continue; // Another thread collected first.
    Turn.collectForPressure(Scheduled, Wanted.blocks());
    if (uintptr_t Object = Wanted.place(Self.Buffer))
      return Object;
    break;
  }
  if (!Self.mayCollect())
    return 0;
  // Placing within the turn keeps other threads from taking the room first.
  CollectionTurn Turn(Self, Caller);
  Turn.collectTightly();
  return Wanted.place(Self.Buffer);
}

} // namespace

void recordAllocation(uintptr_t Object, const Frame &Caller) {
  RuntimeScope Scope("allocation");
  detect::allocated(Object, Caller);
}

uintptr_t allocateSlowly(const sp_type *Type, size_t Length,
                         const Frame &Caller, const Kind *Counted) {
  if (!ThisThread)
    startRuntime();
  Thread &Self = runningThread("allocation");
  checkType(Type);
  Request Wanted(Type, Length);
  if (Wanted.isImpossible())
    outOfMemory(Type, Length, Wanted);

  Kind Scheduled = Counted ? *Counted : Kind::None;
  if (!Counted && Self.Buffer.Counting && Self.mayCollect())
    Scheduled = countSafepoint(Caller, Wanted.bytes());
  uintptr_t Object = collectAndPlace(Self, Wanted, Scheduled, Caller);
  if (!Object)
    outOfMemory(Type, Length, Wanted);
  if (detect::recording())
    recordAllocation(Object, Caller);
  return Object;
}

} // namespace seedpoint
