#include "inspect/HeapHistory.h"

#include "base/AddressMap.h"
#include "base/RecentLog.h"
#include "heap/Heap.h"
#include "inspect/Detectors.h"
#include "inspect/StoreWatch.h"

#include <initializer_list>

namespace seedpoint::detect {
namespace {

size_t headOf(const sp_type *Type) {
  return Type->element.size ? 2 * WordBytes : WordBytes;
}

/// Objects of one type and size, side by side: allocated, or moved together.
struct Run {
  uintptr_t First;
  size_t Extent;
  size_t Bytes;
  const sp_type *Type;
  /// The collections begun before it. A move is part of the last of them.
  uint64_t Epoch;

  bool continues(uintptr_t Object, size_t Size, const sp_type *Of,
                 uint64_t Now) const {
    return First + Extent == Object && Type == Of && Bytes == Size &&
           Epoch == Now;
  }

  /// The reference of the object at Address, if the run started at Start.
  uintptr_t objectAt(uintptr_t Address, uintptr_t Start) const {
    uintptr_t Offset = Address - (Start - headOf(Type));
    return Offset < Extent ? Start + Offset / Bytes * Bytes : 0;
  }
};

struct Allocation : Run {
  uint32_t Stack; ///< From 1, in Stacks.
};

struct Move : Run {
  uintptr_t To; ///< Where it put First.
};

struct Retirement {
  uintptr_t Begin, End;
  uint64_t Epoch;
};

struct BatchingRecorder : Recorder {
  /// The sites from here up are in the log.
  size_t Logged;
};

RecentLog<Allocation> Allocations;
RecentLog<Move> Moves;
RecentLog<Retirement> Retirements;
RecentLog<PastCollection> Collections;
uint64_t Epoch = 0;

// These are guarded by the schedule's lock.
/// Keyed by schedule::Thread, so that both are reused when a thread exits.
AddressMap<BatchingRecorder *> Recorders;
StackTable Stacks;

bool KeepsStacks = false;

void logSites(BatchingRecorder &R) {
  for (size_t Index = R.Logged, Last = R.Room; Index > Last;) {
    auto [Begin, Bytes, Type, PC] = R.Sites[--Index];
    uintptr_t End = Begin + Bytes;
    for (; Index > Last; --Index, End += Bytes)
      if (const Site &Next = R.Sites[Index - 1];
          Next.Begin != End || Next.Type != Type || Next.Bytes != Bytes)
        break;
    Allocations.push() = {
        {Begin + headOf(Type), End - Begin, Bytes, Type, Epoch}, 0};
  }
  R.Logged = R.Room;
}

void logAllSites() {
  Recorders.forEach([](uintptr_t, BatchingRecorder *R) { logSites(*R); });
}

BatchingRecorder &thisRecorder() {
  if (!ThisRecorder) {
    schedule::Thread &Self = schedule::attachedThread();
    schedule::HoldSchedule Hold(Self);
    BatchingRecorder *&Kept = Recorders.insert(addressOf(&Self));
    if (!Kept)
      Kept = static_cast<BatchingRecorder *>(mapTable(sizeof *Kept));
    ThisRecorder = Kept;
  }
  return static_cast<BatchingRecorder &>(*ThisRecorder);
}

uint32_t internStack(const Frame &Caller) {
  CallStack Stack;
  Stack.capture(Caller);
  schedule::HoldSchedule Hold(schedule::attachedThread());
  return Stacks.intern(Stack);
}

void logWithStack(uintptr_t Object, size_t Bytes, const sp_type *Type,
                  const Frame &Caller) {
  uint32_t Stack = internStack(Caller);
  schedule::HoldSchedule Hold(schedule::attachedThread());
  Allocation *Last = Allocations.back();
  if (Last && Last->continues(Object, Bytes, Type, Epoch) &&
      Last->Stack == Stack)
    Last->Extent += Bytes;
  else
    Allocations.push() = {{Object, Bytes, Bytes, Type, Epoch}, Stack};
}

void logMove(uintptr_t From, uintptr_t To, size_t Bytes, const sp_type *Type) {
  Move *Last = Moves.back();
  if (Last && Last->continues(From, Bytes, Type, Epoch) &&
      Last->To + Last->Extent == To)
    Last->Extent += Bytes;
  else
    Moves.pushAlone() = {{From, Bytes, Bytes, Type, Epoch}, To};
}

void logRetirement(uintptr_t Begin, size_t Bytes) {
  Retirements.pushAlone() = {Begin, Begin + Bytes, Epoch};
}

void recallRetirement(uintptr_t Address, Past &Known) {
  for (size_t Age = 0; const Retirement *R = Retirements.back(Age); ++Age) {
    if (Address >= R->Begin && Address < R->End) {
      Known.Retired = Known.Certain = true;
      Known.RetiredBy = Collections.back(Epoch - R->Epoch);
      return;
    }
  }
  Known.Certain = !Retirements.hasForgotten();
}

void recallSite(uintptr_t Begin, uint32_t Stack, CallStack &Out) {
  if (Stack) {
    Out = Stacks.get(Stack);
    return;
  }
  const Recorder *R = ThisRecorder;
  for (size_t Age = 0; R && Age < Recorder::Capacity; ++Age) {
    const Site &Made = R->Sites[(R->Room + Age) % Recorder::Capacity];
    if (Made.Begin == Begin) {
      Out.Calls[Out.Depth++] = Made.PC - 1;
      return;
    }
  }
}

/// Reads both logs backwards in time, and follows the object through its moves
/// to its allocation.
void recallObject(uintptr_t Address, Past &Known) {
  auto Meet = [&](const Run &Event, uintptr_t Object, bool Leaving) {
    if (Known.Object)
      return;
    Known.Object = Object;
    Known.TypeName = nameOf(Event.Type);
    Known.Moved = Leaving;
  };
  for (size_t MoveAge = 0, AllocationAge = 0;;) {
    const Move *Step = Moves.back(MoveAge);
    const Allocation *New = Allocations.back(AllocationAge);
    if (New && (!Step || New->Epoch >= Step->Epoch)) {
      ++AllocationAge;
      if (uintptr_t Object = New->objectAt(Address, New->First)) {
        Meet(*New, Object, false);
        return recallSite(Object - headOf(New->Type), New->Stack,
                          Known.Allocated);
      }
      continue;
    }
    if (!Step)
      return;
    ++MoveAge;
    if (uintptr_t Object = Step->objectAt(Address, Step->To)) {
      Meet(*Step, Object, false);
      Address -= Step->To - Step->First;
    } else if (uintptr_t Left = Step->objectAt(Address, Step->First)) {
      Meet(*Step, Left, true);
    }
  }
}

} // namespace

void startHistory(bool Thorough) {
  // At most 16 MiB, or 520 MiB when thorough.
  unsigned More = Thorough ? 5 : 0;
  Allocations.open(size_t(1) << (16 + More));
  Moves.open(size_t(1) << (17 + More));
  Retirements.open(size_t(1) << (16 + More));
  Collections.open(size_t(1) << (14 + More));
  KeepsStacks = Thorough;
  MovedObserver = logMove;
  RetiredObserver = logRetirement;
  Recording = true;
}

void allocated(uintptr_t Object, const Frame &Caller) {
  const sp_type *Type = typeOf(Object);
  size_t Bytes = headOf(Type) + payloadBytes(Object);
  if (KeepsStacks) {
    // No thread gets a recorder, so every allocation comes here.
    KeepErrno Errno;
    logWithStack(Object, Bytes, Type, Caller);
    return renewStoreWatch();
  }
  BatchingRecorder &R = thisRecorder();
  if (!R.Room) {
    logSites(R);
    R.Room = R.Logged = Recorder::Capacity;
  }
  R.Sites[R.Room - 1] = {Object - headOf(Type), Bytes, Type, Caller.PC};
  // The site counts only once it is whole, since another thread may fork.
  __atomic_store_n(&R.Room, R.Room - 1, __ATOMIC_RELEASE);
}

const PastCollection &noteCollection(schedule::Kind What, const Frame &Caller) {
  logAllSites();
  ++Epoch;
  const schedule::Thread &Self = schedule::attachedThread();
  PastCollection &Now = Collections.pushAlone();
  Now.When = {Self.Safepoints.get(), Self.Number, What};
  Now.Where.capture(Caller);
  return Now;
}

uint64_t collectionCount() { return Epoch; }

void replaceTypes(const sp_type *(*Replace)(const sp_type *, void *Context),
                  void *Context) {
  logAllSites();
  auto ReplaceIn = [&](const auto &Log) {
    for (size_t Age = 0; Run *Event = Log.back(Age); ++Age)
      Event->Type = Replace(Event->Type, Context);
  };
  ReplaceIn(Allocations);
  ReplaceIn(Moves);
}

Past recall(uintptr_t Address) {
  Past Known = {};
  Known.Abridged = !KeepsStacks;
  if (Recording) {
    recallRetirement(Address, Known);
    recallObject(Address, Known);
  }
  return Known;
}

} // namespace seedpoint::detect
