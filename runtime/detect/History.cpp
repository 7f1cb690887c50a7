#include "detect/History.h"

#include "detect/Detect.h"
#include "detect/Ring.h"
#include "detect/StoreWatch.h"
#include "heap/Heap.h"
#include "platform/AddressMap.h"
#include "schedule/Random.h"
#include "schedule/Report.h"

#include <initializer_list>

namespace seedpoint::detect {
namespace {

/// Objects of one type and size, side by side: allocated, or moved together.
struct Run {
  uintptr_t First;
  uintptr_t To; ///< Where a move put First.
  size_t Extent;
  size_t Bytes;
  const sp_type *Type;
  /// The collections begun before it. A move is part of the last of them.
  uint64_t Epoch;
  uint32_t Stack; ///< From 1, in Stacks.
  uint32_t Head;

  /// The reference of the object at Address, if the run started at Start.
  uintptr_t objectAt(uintptr_t Address, uintptr_t Start) const {
    uintptr_t Offset = Address - (Start - Head);
    return Offset < Extent ? Start + Offset / Bytes * Bytes : 0;
  }
};

struct Retirement {
  uintptr_t Begin, End;
  uint64_t Epoch;
};

Ring<Run> Allocations, Moves;
Ring<Retirement> Retirements;
Ring<PastCollection> Collections;
uint64_t Epoch = 0;

// These are guarded by the schedule's lock.
/// Keyed by schedule::Thread, so that both are reused when a thread exits.
AddressMap<Recorder *> Recorders;
AddressMap<uint32_t> StackIds;
Vector<CallStack> Stacks;

bool KeepsStacks = false;
constexpr size_t MostStacks = 1 << 20;

uint32_t headOf(const sp_type *Type) {
  return Type->element.size ? 2 * WordBytes : WordBytes;
}

void logAllocations(uintptr_t First, size_t Extent, size_t Bytes,
                    const sp_type *Type, uint32_t Stack) {
  Allocations.push() = {First, 0,     Extent, Bytes,
                        Type,  Epoch, Stack,  headOf(Type)};
}

void closeRun(Recorder &R) {
  if (R.Next)
    logAllocations(R.First, R.Next - R.First, R.Bytes, R.Type, 0);
  R.Next = 0;
}

void closeRuns() {
  Recorders.forEach([](uintptr_t, Recorder *R) { closeRun(*R); });
}

Recorder &thisRecorder() {
  if (!ThisRecorder) {
    schedule::Thread &Self = schedule::attachedThread();
    schedule::Shared Hold(Self);
    Recorder *&Kept = Recorders.insert(addressOf(&Self));
    if (!Kept)
      Kept = static_cast<Recorder *>(mapTable(sizeof(Recorder)));
    ThisRecorder = Kept;
  }
  return *ThisRecorder;
}

uint32_t internStack(const Frame &Caller) {
  CallStack Stack;
  Stack.capture(Caller);
  uint64_t Key = Stack.hash(Stack.Depth);
  schedule::Shared Hold(schedule::attachedThread());
  if (const uint32_t *Known = StackIds.find(Key))
    return *Known;
  if (Stacks.size() == MostStacks)
    return 0;
  Stacks.push(Stack);
  return StackIds.insert(Key) = Stacks.size();
}

void logWithStack(uintptr_t Object, size_t Bytes, const sp_type *Type,
                  const Frame &Caller) {
  uint32_t Stack = internStack(Caller);
  schedule::Shared Hold(schedule::attachedThread());
  Run *Last = Allocations.back();
  if (Last && Last->First + Last->Extent == Object && Last->Type == Type &&
      Last->Bytes == Bytes && Last->Stack == Stack && Last->Epoch == Epoch)
    Last->Extent += Bytes;
  else
    logAllocations(Object, Bytes, Bytes, Type, Stack);
}

void logMove(uintptr_t From, uintptr_t To, size_t Bytes, const sp_type *Type) {
  Run *Last = Moves.back();
  if (Last && Last->First + Last->Extent == From &&
      Last->To + Last->Extent == To && Last->Type == Type &&
      Last->Bytes == Bytes && Last->Epoch == Epoch)
    Last->Extent += Bytes;
  else
    Moves.pushAlone() = {From, To, Bytes, Bytes, Type, Epoch, 0, headOf(Type)};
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

void recallSite(uintptr_t Object, uint32_t Stack, CallStack &Out) {
  if (Stack) {
    Out = Stacks[Stack - 1];
    return;
  }
  const Recorder *R = ThisRecorder;
  for (size_t Age = 0; R && Age < least(R->Count, Recorder::Capacity); ++Age) {
    auto Site = R->Sites[(R->Count - 1 - Age) % Recorder::Capacity];
    if (Site.Object == Object) {
      Out.Calls[Out.Depth++] = Site.PC - 1;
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
    const Run *Move = Moves.back(MoveAge),
              *New = Allocations.back(AllocationAge);
    if (New && (!Move || New->Epoch >= Move->Epoch)) {
      ++AllocationAge;
      if (uintptr_t Object = New->objectAt(Address, New->First)) {
        Meet(*New, Object, false);
        return recallSite(Object, New->Stack, Known.Allocated);
      }
      continue;
    }
    if (!Move)
      return;
    ++MoveAge;
    if (uintptr_t Object = Move->objectAt(Address, Move->To)) {
      Meet(*Move, Object, false);
      Address -= Move->To - Move->First;
    } else if (uintptr_t Left = Move->objectAt(Address, Move->First)) {
      Meet(*Move, Left, true);
    }
  }
}

} // namespace

void CallStack::capture(Frame Top) {
  Depth = 0;
  do
    Calls[Depth++] = Top.PC - 1;
  while (Depth < wire::MaxFrames && stepFrame(Top) == Step::Caller);
}

uint64_t CallStack::hash(size_t Frames) const {
  uint64_t Hash = 0;
  for (size_t Index = 0; Index < least(Frames, Depth); ++Index)
    Hash = schedule::splitmix64(Hash ^ Calls[Index]);
  return Hash | 1;
}

void startHistory(bool Thorough) {
  // At most 14 MiB, or 450 MiB when thorough.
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

uintptr_t openRun(uintptr_t Object, size_t Bytes, const sp_type *Type,
                  const Frame &Caller) {
  Recorder &R = thisRecorder();
  R.noteSite(Object, Caller);
  if (KeepsStacks) {
    // No run is left open, so that every allocation comes here.
    KeepErrno Errno;
    logWithStack(Object, Bytes, Type, Caller);
    renewStoreWatch();
    return Object;
  }
  closeRun(R);
  R.First = Object;
  R.Next = Object + Bytes;
  R.Bytes = Bytes;
  R.Type = Type;
  return Object;
}

const PastCollection &noteCollection(schedule::Kind What, const Frame &Caller) {
  closeRuns();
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
  closeRuns();
  for (const Ring<Run> *Log : {&Allocations, &Moves})
    for (size_t Age = 0; Run *Event = Log->back(Age); ++Age)
      Event->Type = Replace(Event->Type, Context);
}

Past recall(uintptr_t Address) {
  Past Known = {};
  if (Recording) {
    recallRetirement(Address, Known);
    recallObject(Address, Known);
  }
  return Known;
}

void describe(const Past &Known, wire::Finding &Out) {
  if (Known.TypeName)
    Text(Out.Type).add("%s", Known.TypeName);
  if (const PastCollection *By = Known.RetiredBy) {
    Out.MovedBy = By->When;
    schedule::setStack(Out.Moved, By->Where.Calls, By->Where.Depth);
  }
  schedule::setStack(Out.Allocated, Known.Allocated.Calls,
                     Known.Allocated.Depth);
  if (!KeepsStacks)
    Text(Out.Explain).add("1");
}

} // namespace seedpoint::detect
