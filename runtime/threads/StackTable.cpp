#include "threads/StackTable.h"

#include "threads/Thread.h"

#include <initializer_list>
#include <new>

namespace seedpoint {
namespace {

constexpr size_t SmallestStack = 1024;
/// A record, with its share of the index and the lists.
constexpr size_t RecordBytes = sizeof(StackRecord) + 64;

unsigned shiftFor(size_t Size) { return 63 - __builtin_clzll(Size); }
uintptr_t keyFor(uintptr_t Run, unsigned Shift) { return Run << 6 | Shift; }

uintptr_t keyOf(uintptr_t Low, size_t Size) {
  return keyFor(Low >> shiftFor(Size), shiftFor(Size));
}

bool isAboutToStart(const StackRecord &Stack) {
  return Stack.NewFor && !Stack.Preface;
}

/// Until the fiber starts, nothing says how long the preface is. The low end of
/// a stack may be a guard.
template <class Function>
void forEachPrefaceWord(const StackRecord &Stack, Function Visit) {
  constexpr size_t LongestBeforeStart = 16 << 10;
  if (Stack.Kind != StackRecord::Added)
    return;
  size_t Size = Stack.Roots.size();
  uintptr_t End = Stack.Roots.low() + Size, At = End;
  if (isAboutToStart(Stack))
    At -= least(LongestBeforeStart, Size / 2);
  else if (Stack.Preface && (Stack.Runner || Stack.Top.PC))
    At = Stack.Preface;
  for (At = alignUp(At, WordBytes); At + WordBytes <= End; At += WordBytes)
    if (uintptr_t Word = loadStackWord(At) & SP_TARGET_ADDRESS;
        TheHeap.contains(Word))
      Visit(Word);
}

/// Whether a minor collection must read more of it than its shared roots.
bool mayHoldYoung(const StackRecord &Stack) {
  return Stack.KeepsYoung || isAboutToStart(Stack) ||
         (Stack.Top.PC && (Stack.Ran || Stack.Roots.holdsYoung()));
}

bool needsMinor(const StackRecord &Stack) {
  return !Stack.Runner &&
         (mayHoldYoung(Stack) ||
          (Stack.Roots.hasSharedRoots() && !Stack.Locals.IsAsleep));
}

bool livesWithOwner(const StackRecord &Stack) {
  return Stack.Owned.Owner && !Stack.InUse;
}

void describe(const StackRecord &Stack, RootVisitor &Visitor) {
  Visitor.Source = "stack slot";
  Visitor.ReturnAddress = Visitor.Origin = 0;
  Visitor.Global = nullptr;
  Visitor.Group = {
      Stack.Kind == StackRecord::Own ? "thread" : "fiber", Stack.Number,
      livesWithOwner(Stack) && Visitor.SeesPins ? Stack.Owned.Owner : 0};
}

} // namespace

StackRecord &StackTable::add(uintptr_t Low, size_t Size, Ref Owner) {
  SP_CHECK(Low && Size >= SmallestStack && Low + Size > Low &&
               Low + Size <= bit(56),
           "sp_stack_add: %zu bytes at %p are no stack: give its lowest "
           "address, and a size of at least %zu",
           Size, wordAt(Low), SmallestStack);
  SP_CHECK(!H.contains(Low),
           "sp_stack_add: the memory at %p is a managed object, whose layout "
           "cannot describe frames: get a stack from mmap or malloc, and free "
           "it in its owner's finalizer",
           wordAt(Low));
  // A stack may be a local array of a fiber that has a larger one.
  StackRecord *const *Twin = Index.find(keyOf(Low, Size));
  for (const StackRecord *Other :
       {find(Low), find(Low + Size - 1), Twin ? *Twin : nullptr})
    SP_CHECK(!Other || (Other->Roots.holds(Low) &&
                        Other->Roots.holds(Low + Size - 1) &&
                        shiftFor(Other->Roots.size()) > shiftFor(Size)),
             "sp_stack_add: the memory at %p overlaps a stack that was added "
             "before: call sp_stack_remove before its memory is used again",
             wordAt(Low));

  if (FreeRecords.empty()) {
    if (Count % PageRecords == 0)
      Pages.push(static_cast<StackRecord *>(
          mapTable(PageRecords * sizeof(StackRecord))));
    FreeRecords.push(new (Pages.back() + Count++ % PageRecords) StackRecord);
    H.RootTableBytes += RecordBytes;
  }
  StackRecord &Stack = *FreeRecords.pop();
  Stack.Kind = StackRecord::Added;
  Stack.Number = ++LastNumber;
  Stack.Roots.setMemory(Low, Size);
  Stack.Owned.Owner = H.contains(Owner.address()) ? Owner.address() : 0;
  Stack.KeepsYoung = Stack.Owned.Owner && H.isYoung(Owner);
  Stack.Preface = 0;
  if (Thread *Self = ThisThread) {
    if (Self->LastAdded && Self->LastAdded->NewFor == Self)
      Self->LastAdded->NewFor = nullptr;
    Self->LastAdded = &Stack;
    Stack.NewFor = Self;
  }
  list(Stack);
  Index.insert(keyOf(Low, Size)) = &Stack;
  __atomic_store_n(&Sizes, Sizes | bit(shiftFor(Size)), __ATOMIC_RELAXED);
  return Stack;
}

void StackTable::list(StackRecord &Stack) {
  if (!Stack.Listed)
    Listed.push(&Stack);
  Stack.Listed = true;
}

StackRecord *StackTable::find(uintptr_t Address) const {
  for (uint64_t Left = Sizes; Left; Left &= Left - 1) {
    unsigned Shift = __builtin_ctzll(Left);
    // A stack is less than two runs long.
    for (uintptr_t Back = 0; Back < 3; ++Back)
      if (StackRecord *const *Found =
              Index.find(keyFor((Address >> Shift) - Back, Shift));
          Found && (*Found)->Roots.holds(Address))
        return *Found;
  }
  return nullptr;
}

void StackTable::unindex(StackRecord &Stack) {
  if (Stack.Kind == StackRecord::Added)
    Index.erase(keyOf(Stack.Roots.low(), Stack.Roots.size()));
  TheSleepers.forget(Stack.Locals);
  Stack.Roots.setMemory(0, 0);
  Stack.Owned.Owner = 0;
  Stack.KeepsYoung = false;
  Stack.NewFor = nullptr;
}

void StackTable::remove(StackRecord &Stack) {
  SP_CHECK(Stack.Kind == StackRecord::Added ||
               Stack.Kind == StackRecord::Orphaned,
           "sp_stack_remove of a stack that was already removed");
  SP_CHECK(!Stack.Runner || Stack.Runner == ThisThread,
           "sp_stack_remove of a stack that thread t%u is running on, or left "
           "without sp_stack_switch",
           Stack.Runner->Number);
  unindex(Stack);
  Stack.Kind = StackRecord::Removed;
  if (!Stack.Runner)
    release(Stack);
}

/// It may stay on a list, where the next minor collection finds it idle.
void StackTable::release(StackRecord &Stack) {
  Stack.Kind = StackRecord::Free;
  Stack.Runner = nullptr;
  Stack.dropFrames();
  Stack.Roots.detach();
  FreeRecords.push(&Stack);
}

void StackTable::orphan(StackRecord &Stack) {
  unindex(Stack);
  Stack.Kind = StackRecord::Orphaned;
  Stack.dropFrames();
}

void StackTable::retire(Thread &Gone) {
  if (StackRecord &Last = *Gone.Current; Last.Runner == &Gone) {
    Last.Runner = nullptr;
    Last.dropFrames();
    if (Last.Kind == StackRecord::Removed)
      release(Last);
  }
  for (StackRecord *Stack : {&Gone.OwnStack, &Gone.UnknownStack}) {
    Stack->dropFrames();
    Stack->Roots.detach();
  }
  Gone.Current = &Gone.OwnStack;
  Gone.Departed = false;
  Gone.Switching = false;
}

/// Visit is given each suspended stack that a scan of this kind must see.
template <class Function>
void StackTable::forEachSuspended(StackScan Mode, Function Visit) {
  forEachThread([](Thread &T) { T.Current->InUse = true; });
  if (Mode == StackScan::Minor) {
    for (Thread *T = Threads.First; T; T = T->Next)
      for (; T->FirstListed; T->FirstListed = T->FirstListed->NextListed)
        Listed.push(T->FirstListed);
    Listed.filter([&](StackRecord *Stack) {
      if ((Stack->Listed = needsMinor(*Stack)))
        Visit(*Stack);
      return Stack->Listed;
    });
  } else {
    auto Consider = [&](StackRecord &Stack) {
      if (!Stack.Runner &&
          (Stack.Top.PC || Stack.Owned.Owner || isAboutToStart(Stack)))
        Visit(Stack);
    };
    forEachThread([&](Thread &T) { Consider(T.OwnStack); });
    for (size_t I = 0; I < Count; ++I)
      Consider(Pages[I / PageRecords][I % PageRecords]);
  }
  forEachThread([](Thread &T) { T.Current->InUse = false; });
}

void StackTable::visitOwnerAndPreface(StackRecord &Stack, StackScan Mode,
                                      RootVisitor &Visitor) {
  // A snapshot shows the owner as what holds the stack.
  bool IsYoung = !Visitor.Group.Owner &&
                 Visitor.visitSlot(addressOf(&Stack.Owned.Owner), SP_SLOT_REF);
  // These objects are pinned, so the visitor is given a copy of each word.
  if (Mode == StackScan::Minor || Visitor.SeesPins)
    forEachPrefaceWord(Stack, [&](uintptr_t Word) {
      IsYoung |= Visitor.visitSlot(addressOf(&Word), SP_SLOT_REF);
    });
  if (Mode != StackScan::Inspect)
    Stack.KeepsYoung = IsYoung;
}

void StackTable::scanSuspended(StackRecord &Stack, StackScan Mode,
                               RootVisitor &Visitor) {
  describe(Stack, Visitor);
  if (Mode == StackScan::Minor && !mayHoldYoung(Stack)) {
    if (!Stack.Roots.scanSharedRoots(Visitor) && Stack.Top.PC &&
        Stack.Kind == StackRecord::Added &&
        TheSleepers.isWorthwhile(Listed.size()))
      TheSleepers.sleep(Stack.Locals, Stack.Top.SP,
                        Stack.Roots.low() + Stack.Roots.size());
    return;
  }
  if (Stack.Ran)
    TheSleepers.forget(Stack.Locals);
  visitOwnerAndPreface(Stack, Mode, Visitor);
  if (!Stack.Top.PC)
    return;
  Stack.Roots.scan(Stack.Top, Mode, Visitor);
  Stack.Ran &= Mode == StackScan::Inspect;
}

void StackTable::scan(StackScan Mode, RootVisitor &Visitor) {
  forEachThread([&](Thread &T) {
    if (T.Departed)
      return;
    StackRecord &Stack = *T.Current;
    Stack.InUse = true;
    describe(Stack, Visitor);
    visitOwnerAndPreface(Stack, Mode, Visitor);
    if (T.Top.PC)
      Stack.Roots.scan(T.Top, Mode, Visitor);
  });
  forEachSuspended(Mode, [&](StackRecord &Stack) {
    if (Visitor.Deferred && livesWithOwner(Stack))
      Visitor.Deferred->push(&Stack.Owned);
    else
      scanSuspended(Stack, Mode, Visitor);
  });
}

void StackTable::listPinsOf(const StackRecord &Stack, const Frame &Top,
                            StackScan Mode, Vector<uintptr_t> &Words) const {
  forEachPrefaceWord(Stack, [&](uintptr_t Word) { Words.push(Word); });
  if (Top.PC)
    Stack.Roots.listPins(Top, Mode, Words);
}

void StackTable::listPins(StackScan Mode, Vector<uintptr_t> &Words) {
  forEachThread([&](Thread &T) {
    if (!T.Departed)
      listPinsOf(*T.Current, T.Top, Mode, Words);
  });
  forEachSuspended(Mode, [&](StackRecord &Stack) {
    if (Mode == StackScan::Minor ? mayHoldYoung(Stack) : !livesWithOwner(Stack))
      listPinsOf(Stack, Stack.Top, Mode, Words);
  });
}

} // namespace seedpoint
