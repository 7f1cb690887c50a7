#include "schedule/Contexts.h"

#include "base/Bits.h"
#include "base/Print.h"
#include "base/Random.h"
#include "os/Memory.h"
#include "schedule/Thread.h"
#include "unwind/UnwindTables.h"

/// C++ may not take this function's address by its own name.
extern "C" __attribute__((weak, visibility("default")))
const char ProgramMain[] __asm__("main");

namespace seedpoint::schedule {
namespace {

/// 256 slots.
constexpr unsigned FirstShift = 56;

/// A sparse table keeps the quick path's probes, and its branches, regular.
constexpr size_t SlotsPerContext = 4;

/// A context has up to MostFrames. That halves each time that the table doubles
/// beyond RoomyCount, down to NearFrames.
constexpr unsigned MostFrames = 64;
constexpr size_t RoomyCount = 1 << 13;

/// One walk passes over at most MostFolded frames. Its Repeat is charged for
/// all its frames, and VisitCost more. Each Repeat has an allowance of its own,
/// which it may overdraw while the one that they share lasts.
constexpr uint32_t MostFolded = 256, VisitCost = 4;
constexpr uint32_t OwnAllowance = 1 << 15, SharedAllowance = 1 << 22;

/// The distance from one return address to the next, or 0 if that varies.
uint64_t fixedSize(const UnwindRule &Rule) {
  bool Fixed = Rule.Kind == UnwindRule::Simple && Rule.CFARegister == 0 &&
               !Rule.Realigned && Rule.PCOffset == -int(sizeof(uintptr_t));
  return Fixed ? Rule.CFAOffset : 0;
}

} // namespace

/// Follows one stack through the trie.
class ContextTable::Walk {
public:
  Walk(ContextTable &Table, Thread &Owner, Frame Top)
      : Table(Table), Owner(Owner), Top(Top) {}

  Context &run() {
    for (;;) {
      Context &Here = descend();
      if (Here.isComplete())
        return charge(Here);
      if (Here.Is == Context::Repeat)
        RepeatKey = Key;
      // The nearest callers count even within a recursion.
      bool Folds = RepeatKey && Depth >= NearFrames && !LeftRecursion;
      if (!(Folds ? leaveRecursion() : step(/*MayCache=*/!RepeatKey)))
        Top.PC = 0;
      LeftRecursion |= Folds;
    }
  }

private:
  /// A PC of zero stands for the end of the stack.
  Context &descend() {
    // No key is zero, which marks an empty slot.
    Key = greatest(extend(Key, Top.PC), 1);
    uintptr_t Function = Table.Sees == Sight::WholeStack && Top.PC
                             ? Table.functionOf(Top.PC)
                             : 0;
    Context *Here = Table.Expired ? nullptr : Table.find(Key);
    if (!Here)
      Here = &Table.add(Owner, Key, {Top.PC, false}, Parent, shapeOf(Function));
    SP_ASSERT(Depth < MostFrames);
    Functions[Depth++] = Function;
    Parent = Here->Listed;
    return *Here;
  }

  Context::Shape shapeOf(uintptr_t Function) const {
    if (!Top.PC)
      return Folded < MostFolded ? Context::Whole : Context::CutShort;
    // What lies beyond a callback is seen at the call during which it came.
    if (Table.Sees == Sight::WholeStack &&
        (Function == uintptr_t(ProgramMain) ||
         Top.PC - TheSchedule.CallbackStubs < TheSchedule.CallbackStubBytes))
      return Context::Whole;
    if (Depth + 1 >= Table.mostFrames() || (LeftRecursion && hasSeen(Function)))
      return Context::CutShort;
    return !RepeatKey && Table.Sees == Sight::WholeStack && hasSeen(Function)
               ? Context::Repeat
               : Context::Prefix;
  }

  bool hasSeen(uintptr_t Function) const {
    for (unsigned Index = Depth; Index--;)
      if (Functions[Index] == Function)
        return true;
    return false;
  }

  bool step(bool MayCache) {
    // The unwinder caches only what stays true until forgetCode.
    UnwindRule Rule;
    if (!TheUnwindCache.find(Top.PC, Rule))
      Rule = findUnwindRule(Top.PC);
    else if (uint64_t Size = MayCache ? fixedSize(Rule) : 0;
             Size && Size < ShortcutCount)
      Table.shortcut(Key) = Key ^ Size;
    uintptr_t CalleeSP = Top.SP;
    return stepFrame(Top, Rule) == Step::Caller && Top.SP > CalleeSP;
  }

  bool leaveRecursion() {
    while (step(/*MayCache=*/false) && ++Folded < MostFolded)
      if (!hasSeen(Table.functionOf(Top.PC)))
        return true;
    return false;
  }

  Context &charge(Context &Found) {
    Context *Repeat = RepeatKey ? Table.find(RepeatKey) : nullptr;
    if (!Repeat)
      return Found;
    uint32_t Cost = VisitCost + Depth + Folded;
    Repeat->Walked += Cost;
    Table.Walked += Cost;
    if (Repeat->Walked > OwnAllowance && Table.Walked > SharedAllowance)
      Repeat->Is = Context::CutShort;
    return Found;
  }

  ContextTable &Table;
  Thread &Owner;
  Frame Top;
  uint64_t Key = 0, RepeatKey = 0;
  uint32_t Parent = 0, Folded = 0;
  bool LeftRecursion = false;
  unsigned Depth = 0;
  uintptr_t Functions[MostFrames];
};

Context &ContextTable::enter(Thread &Owner, Frame Top) {
  return Walk(*this, Owner, Top).run();
}

Context &ContextTable::enterNamed(Thread &Owner, uint64_t Site) {
  uint64_t Key = greatest(splitmix64(Site), 1);
  Context *Known = Expired ? nullptr : find(Key);
  return Known ? *Known : add(Owner, Key, {Site, true}, 0, Context::Whole);
}

/// Code with no unwind data is a function for each call.
uintptr_t ContextTable::functionOf(uintptr_t PC) {
  Call &Known = Cached->Calls[PC % (sizeof Cached->Calls / sizeof(Call))];
  if (Known.PC != PC) {
    UnwindEntry Entry;
    bool Found = findUnwindEntry(PC - 1, Entry) != Lifetime::NotFound;
    Known = {PC, Found ? Entry.Begin : PC};
  }
  return Known.Function;
}

unsigned ContextTable::mostFrames() const {
  if (Sees != Sight::WholeStack)
    return Sees == Sight::Site ? 1 : NearFrames;
  unsigned Frames = MostFrames;
  for (size_t Room = RoomyCount; Count > Room && Frames > NearFrames; Room *= 2)
    Frames /= 2;
  return Frames;
}

Context &ContextTable::add(Thread &Owner, uint64_t Key, SafepointSite At,
                           uint32_t Parent, Context::Shape Is) {
  HoldSchedule Hold(Owner);
  if (Expired)
    reset(Sees);
  // A signal handler may have added it since the caller looked.
  if (Context *Known = find(Key))
    return *Known;
  Context &New = insert(Key);
  New.Is = Is;
  if (Sees == Sight::WholeStack)
    New.Listed = TheSchedule.Sites.listFrame(Parent, At);
  return New;
}

void ContextTable::reset(Sight NewSight) {
  if (Slots) {
    discardPages(uintptr_t(Slots), capacity() * sizeof(Context));
    discardPages(uintptr_t(Cached), sizeof *Cached);
  } else {
    resize(FirstShift);
    Cached = static_cast<Caches *>(mapTable(sizeof *Cached));
  }
  Sees = NewSight;
  Count = Walked = 0;
  Period = 1;
  Expired = false;
}

void ContextTable::startPeriod() {
  ++Period;
  discardPages(uintptr_t(Cached), sizeof Cached->Shortcuts);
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
  size_t Index = scramble(Key) >> Shift;
  while (Slots[Index].Key)
    Index = (Index + 1) % capacity();
  ++Count;
  Slots[Index].Key = Key;
  return Slots[Index];
}

void ContextTable::expire() {
  // With empty caches, the owner's quick paths find nothing.
  __atomic_store_n(&Expired, true, __ATOMIC_RELAXED);
  discardPages(uintptr_t(Cached), sizeof *Cached);
}

} // namespace seedpoint::schedule
