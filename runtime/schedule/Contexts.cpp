#include "schedule/Contexts.h"

#include "platform/Memory.h"
#include "platform/Print.h"
#include "schedule/Random.h"

namespace seedpoint::schedule {
namespace {

/// 1,024 slots.
constexpr unsigned FirstShift = 54;

/// A sparse table keeps the quick path's probes, and its branches, regular.
constexpr size_t SlotsPerContext = 8;

} // namespace

void ContextTable::reset(unsigned NewDepth) {
  if (Slots)
    discardPages(uintptr_t(Slots), capacity() * sizeof(Context));
  else
    resize(FirstShift);
  Depth = NewDepth;
  Count = 0;
  Expired = false;
}

void ContextTable::resize(unsigned NewShift) {
  Context *Old = Slots;
  size_t OldCapacity = Old ? capacity() : 0;
  Slots = static_cast<Context *>(mapPages(sizeof(Context) << (64 - NewShift)));
  SP_CHECK(Slots, "out of memory for the schedule's calling contexts");
  Shift = NewShift;
  Count = 0;
  for (size_t Index = 0; Index < OldCapacity; ++Index)
    if (Old[Index].Key)
      insert(Old[Index].Key) = Old[Index];
  // If this is a signal handler, the code beneath it may be in the old table.
  // So that stays mapped, and reads as empty.
  if (Old)
    discardPages(uintptr_t(Old), OldCapacity * sizeof(Context));
}

Context &ContextTable::insert(uint64_t Key) {
  if (Context *Present = find(Key))
    return *Present;
  if ((Count + 1) * SlotsPerContext > capacity())
    resize(Shift - 1);
  size_t Index = Key >> Shift;
  while (Slots[Index].Key)
    Index = (Index + 1) % capacity();
  ++Count;
  Slots[Index].Key = Key;
  return Slots[Index];
}

void ContextTable::describeFrame(uintptr_t PC) {
  // The unwinder caches only what stays true until forgetCode.
  UnwindRule Rule;
  if (!TheUnwindCache.find(PC, Rule) || Rule.Kind != UnwindRule::Simple ||
      Rule.CFARegister != 0 || Rule.Realigned)
    return;
  Context &Node = insert(extend(0, PC));
  Node.ReturnOffset = Rule.CFAOffset + Rule.PCOffset;
  Node.FrameBytes = Rule.CFAOffset;
}

ContextTable::Name ContextTable::nameOf(Frame Top) const {
  Name Result = {};
  for (unsigned Level = 0; Level < Depth; ++Level) {
    if (Level && stepFrame(Top) != Step::Caller)
      break;
    Result.Returns[Level] = Top.PC;
    Result.Key = extend(Result.Key, Top.PC);
  }
  return Result;
}

ContextTable::Name ContextTable::nameOfSite(uint64_t Site) {
  uint64_t Key = splitmix64(Site);
  return {Key ? Key : 1, {}};
}

Context &ContextTable::add(const Name &New) {
  if (Expired)
    reset(Depth);
  for (unsigned Level = 1; Level < ContextFrames && New.Returns[Level]; ++Level)
    describeFrame(New.Returns[Level - 1]);
  return insert(New.Key);
}

void ContextTable::expire() {
  // With no frame's size known, the owner's quick path finds nothing.
  __atomic_store_n(&Expired, true, __ATOMIC_RELAXED);
  for (size_t Index = 0; Index < capacity(); ++Index)
    if (Slots[Index].FrameBytes)
      __atomic_store_n(&Slots[Index].FrameBytes, 0, __ATOMIC_RELAXED);
}

} // namespace seedpoint::schedule
