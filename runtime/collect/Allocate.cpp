#include "collect/Allocate.h"

#include "collect/Dump.h"
#include "collect/Startup.h"
#include "heap/Types.h"
#include "threads/Transitions.h"

namespace seedpoint {
namespace {

/// When a signal handler keeps the world from stopping, the heap grows by this
/// much before the next try. So a handler that waits for other threads ends,
/// and one that merely sleeps costs little memory.
constexpr size_t GraceBytes = 8 << 20;

/// The heap's mutex guards it.
struct {
  uint64_t Period;
  size_t UntilBytesInUse;
} Grace;

bool isWithinGrace() {
  return Grace.UntilBytesInUse && Grace.Period == TheCollector.Pace.period() &&
         TheHeap.bytesInUse() < Grace.UntilBytesInUse;
}

/// No lock is held and no collection is under way, so the handler may unwind.
[[noreturn]] void outOfMemory(const sp_type *Type, size_t Length,
                              const Placement &Wanted) {
  // The call that owns these roots will not return to clear them.
  memset(ThisThread->Arguments, 0, sizeof ThisThread->Arguments);
  if (auto Handler =
          __atomic_load_n(&TheCollector.OutOfMemoryHandler, __ATOMIC_ACQUIRE))
    Handler(Wanted.bytes());
  if (Wanted.isImpossible())
    fatal("out of memory: the size of a '%s' with %zu elements overflows",
          nameOf(Type), Length);
  pthread_mutex_lock(&TheHeap.Mutex);
  size_t Used = TheHeap.bytesAgainstLimit();
  size_t Limit = TheCollector.Pace.limitBytes();
  bool Refused = TheCollector.Pace.fitsLimit(Wanted.blockBytes());
  pthread_mutex_unlock(&TheHeap.Mutex);
  fatal("out of memory: no room for a '%s' of %zu bytes, with %zu in use and a "
        "heap limit of %zu; %s",
        nameOf(Type), Wanted.bytes(), Used, Limit,
        Refused ? "the system refused more memory"
                : "SEEDPOINT_HEAP_LIMIT sets the limit");
}

uintptr_t place(Thread &Self, const Placement &Wanted) {
  Ref Object = Wanted.place(TheHeap, TheCollector.Pace, Self.Buffer);
  if (Object && isWithinGrace() && !Self.Buffer.unused())
    Self.Buffer.grant(TheHeap, BlockBytes);
  return Object.address();
}

/// Zero if the heap is exhausted.
uintptr_t collectAndPlace(Thread &Self, const Placement &Wanted, Kind Scheduled,
                          const Frame &Caller) {
  if (Self.mayCollect() && isAskedToStop())
    answerSafepoint(Self, Kind::None, Caller);
  for (;;) {
    bool Pressed;
    uint64_t Period;
    {
      HeapAccess Held("allocation");
      Self.Buffer.revoke(TheHeap);
      Pressed = !Self.Inhibited &&
                Wanted.charge() > TheCollector.Pace.budget() &&
                !isWithinGrace();
      Period = TheCollector.Pace.period();
      if (!Pressed && Scheduled == Kind::None) {
        if (uintptr_t Object = place(Self, Wanted))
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
    // Another thread may have collected first, or given up.
    if (Lock Held(TheHeap.Mutex);
        Period != TheCollector.Pace.period() || isWithinGrace())
      continue;
    if (!Turn.collectForPressure(Scheduled, Wanted.blockBytes(),
                                 Patience::Brief)) {
      Lock Held(TheHeap.Mutex);
      Grace = {Period, TheHeap.bytesInUse() + GraceBytes};
      continue;
    }
    if (uintptr_t Object = place(Self, Wanted))
      return Object;
    break;
  }
  if (!Self.mayCollect())
    return 0;
  // Placing within the turn keeps other threads from taking the room first.
  CollectionTurn Turn(Self, Caller);
  Turn.collectTightly();
  if (uintptr_t Object = place(Self, Wanted))
    return Object;
  TheCollector.Pace.allowBornOld();
  return place(Self, Wanted);
}

} // namespace

uintptr_t allocateSlowly(const sp_type *Type, size_t Length,
                         const Frame &Caller, Elements Contents) {
  KeepErrno Kept;
  if (!ThisThread)
    startRuntime();
  Thread &Self = runningThread("allocation");
  checkType(Type);
  Placement Wanted(Type, Length, Contents);
  if (Wanted.isImpossible())
    outOfMemory(Type, Length, Wanted);

  Kind Scheduled = Kind::None;
  if (Self.Buffer.Counting && Self.mayCollect())
    Scheduled = countSafepoint(Caller, Wanted.bytes());
  uintptr_t Object = collectAndPlace(Self, Wanted, Scheduled, Caller);
  if (!Object) {
    dumpExhaustedHeap(Self, Caller);
    outOfMemory(Type, Length, Wanted);
  }
  finishInitialising();
  if (detect::recording()) {
    RuntimeScope Scope("allocation");
    detect::allocated(Object, Caller);
  }
  return Object;
}

} // namespace seedpoint
