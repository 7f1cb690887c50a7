#include "inspect/HeapHistory.h"

namespace seedpoint::detect {

void HeapHistory::start(bool Thorough) {
  // At most 16 MiB, or 520 MiB when thorough.
  unsigned More = Thorough ? 5 : 0;
  Allocations.open(size_t(1) << (16 + More));
  Events.open(size_t(1) << (17 + More), size_t(1) << (16 + More));
  Collections.open(size_t(1) << (14 + More));
  KeepsStacks = Thorough;
}

void HeapHistory::logSites(BatchingRecorder &R) {
  for (size_t Index = R.Logged, Last = R.Room; Index > Last;) {
    auto [Begin, Bytes, Type, PC] = R.Sites[--Index];
    uintptr_t End = Begin + Bytes;
    for (; Index > Last; --Index, End += Bytes)
      if (const Site &Next = R.Sites[Index - 1];
          Next.Begin != End || Next.Type != Type || Next.Bytes != Bytes)
        break;
    Allocations.push() = {{Ref(Begin + headerBytesFor(Type)), End - Begin,
                           Bytes, Type, Events.Epoch},
                          0};
  }
  R.Logged = R.Room;
}

void HeapHistory::logAllSites() {
  Recorders.forEach([&](uintptr_t, BatchingRecorder *R) { logSites(*R); });
}

HeapHistory::BatchingRecorder &HeapHistory::thisRecorder() {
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

void HeapHistory::logWithStack(Ref Object, size_t Bytes, const Frame &Caller) {
  KeepErrno Errno;
  CallStack Calls;
  Calls.capture(Caller);
  schedule::HoldSchedule Hold(schedule::attachedThread());
  uint32_t Stack = Stacks.intern(Calls);
  const sp_type *Type = typeOf(Object);
  Allocation *Last = Allocations.back();
  if (Last && Last->continues(Object, Bytes, Type, Events.Epoch) &&
      Last->Stack == Stack)
    Last->Extent += Bytes;
  else
    Allocations.push() = {{Object, Bytes, Bytes, Type, Events.Epoch}, Stack};
}

void HeapHistory::noteAllocation(Ref Object, const Frame &Caller) {
  size_t Bytes = endOf(Object) - beginOf(Object);
  // No thread then gets a recorder, so every allocation comes here.
  if (KeepsStacks)
    return logWithStack(Object, Bytes, Caller);
  BatchingRecorder &R = thisRecorder();
  if (!R.Room) {
    logSites(R);
    R.Room = R.Logged = Recorder::Capacity;
  }
  R.add({beginOf(Object), Bytes, typeOf(Object), Caller.PC});
}

const PastCollection &HeapHistory::noteCollection(schedule::Kind What,
                                                  const Frame &Caller) {
  logAllSites();
  ++Events.Epoch;
  const schedule::Thread &Self = schedule::attachedThread();
  PastCollection &Now = Collections.pushAlone();
  Now.When = {Self.Safepoints.get(), Self.Number, What};
  Now.Where.capture(Caller);
  return Now;
}

void HeapHistory::recallSite(uintptr_t Begin, uint32_t Stack,
                             CallStack &Out) const {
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
void HeapHistory::recallObject(uintptr_t Address, Past &Known) const {
  auto Meet = [&](const ObjectRun &Event, Ref Object, bool Leaving) {
    if (Known.Object)
      return;
    Known.Object = Object.address();
    Known.TypeName = nameOf(Event.Type);
    Known.Moved = Leaving;
  };
  for (size_t MoveAge = 0, AllocationAge = 0;;) {
    const Journal::Move *Step = Events.Moves.back(MoveAge);
    const Allocation *New = Allocations.back(AllocationAge);
    if (New && (!Step || New->Epoch >= Step->Epoch)) {
      ++AllocationAge;
      if (Ref Object = New->objectAt(Address, New->First)) {
        Meet(*New, Object, false);
        return recallSite(Object.address() - headerBytesFor(New->Type),
                          New->Stack, Known.Allocated);
      }
      continue;
    }
    if (!Step)
      return;
    ++MoveAge;
    if (Ref Object = Step->objectAt(Address, Step->To)) {
      Meet(*Step, Object, false);
      Address -= Step->To.address() - Step->First.address();
    } else if (Ref Left = Step->objectAt(Address, Step->First)) {
      Meet(*Step, Left, true);
    }
  }
}

Past HeapHistory::recall(uintptr_t Address) const {
  Past Known = {};
  Known.Abridged = !KeepsStacks;
  if (!Events.IsOpen)
    return Known;
  const Journal::Retirement *Emptied = Events.retirementOf(Address);
  Known.Retired = Emptied;
  Known.Certain = Emptied || !Events.Retirements.hasForgotten();
  if (Emptied)
    Known.RetiredBy = Collections.back(Events.Epoch - Emptied->Epoch);
  recallObject(Address, Known);
  return Known;
}

} // namespace seedpoint::detect
