#include "schedule/Contexts.h"

#include "base/Print.h"
#include "base/Random.h"
#include "os/Memory.h"

namespace seedpoint::schedule {
namespace {

/// 1,024 slots.
constexpr unsigned FirstShift = 54;

/// A sparse table keeps the quick path's probes, and its branches, regular.
constexpr size_t SlotsPerContext = 8;

} // namespace

void ContextTable::reset(unsigned NewDepth) {
  SP_ASSERT(NewDepth == 1 || NewDepth == ContextFrames);
  if (Slots) {
    discardPages(uintptr_t(Slots), capacity() * sizeof(Context));
    discardPages(uintptr_t(Cached), sizeof *Cached);
  } else {
    resize(FirstShift);
    Cached = static_cast<Caches *>(mapTable(sizeof *Cached));
  }
  Depth = NewDepth;
  Count = 0;
  Expired = false;
}

void ContextTable::resize(unsigned NewShift) {
  Context *Old = Slots;
  size_t OldCapacity = Old ? capacity() : 0;
  Slots = static_cast<Context *>(mapTable(sizeof(Context) << (64 - NewShift)));
  Shift = NewShift;
  Count = 0;
  for (size_t Index = 0; Index < OldCapacity; ++Index)
    if (Old[Index].Key)
      insert(Old[Index].Key) = Old[Index];
  SP_ASSERT(isValid());
  // If this is a signal handler, the code beneath it may be in the old table.
  // So that stays mapped, and reads as empty.
  if (Old)
    discardPages(uintptr_t(Old), OldCapacity * sizeof(Context));
}

bool ContextTable::isValid() const {
  size_t Found = 0;
  for (size_t Index = 0; Index < capacity(); ++Index)
    Found += Slots[Index].Key && find(Slots[Index].Key) == &Slots[Index];
  return Found == Count && Count * SlotsPerContext <= capacity();
}

Context &ContextTable::insert(uint64_t Key) {
  if ((Count + 1) * SlotsPerContext > capacity())
    resize(Shift - 1);
  size_t Index = Key >> Shift;
  while (Slots[Index].Key)
    Index = (Index + 1) % capacity();
  ++Count;
  Slots[Index].Key = Key;
  return Slots[Index];
}

void ContextTable::noteShape(uintptr_t PC, const UnwindRule &Rule) {
  if (Rule.Kind == UnwindRule::Simple && Rule.CFARegister == 0 &&
      !Rule.Realigned && Rule.PCOffset == -int(sizeof PC) &&
      Rule.CFAOffset == uint16_t(Rule.CFAOffset))
    Cached->Shapes[PC % ShapeCount] = PC << 16 | Rule.CFAOffset;
}

ContextTable::Name ContextTable::nameOf(Frame Top) {
  Name Result = {extend(0, Top.PC), {Top.PC}};
  for (unsigned Level = 1; Level < Depth; ++Level) {
    // The unwinder caches only what stays true until forgetCode.
    UnwindRule Rule;
    if (TheUnwindCache.find(Top.PC, Rule))
      noteShape(Top.PC, Rule);
    else
      Rule = findUnwindRule(Top.PC);
    if (stepFrame(Top, Rule) != Step::Caller)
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
  // A signal handler may have added it since the caller looked.
  Context *Known = find(New.Key);
  return Known ? *Known : insert(New.Key);
}

void ContextTable::expire() {
  // With empty caches, the owner's quick paths find nothing.
  __atomic_store_n(&Expired, true, __ATOMIC_RELAXED);
  discardPages(uintptr_t(Cached), sizeof *Cached);
}

} // namespace seedpoint::schedule
