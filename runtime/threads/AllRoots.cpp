#include "threads/AllRoots.h"

#include "roots/Registry.h"
#include "threads/StackTable.h"
#include "threads/Thread.h"

namespace seedpoint {

void ProcessRoots::scan(StackScan Mode, RootVisitor &Visitor) {
  auto Begin = [&](const char *Source) -> RootVisitor & {
    Visitor.Source = Source;
    Visitor.ReturnAddress = Visitor.Origin = 0;
    Visitor.Global = nullptr;
    return Visitor;
  };
  TheSleepers.wakeWritten([&](Sleeper &Woken) {
    if (Woken.IsStack)
      TheStacks.list(StackRecord::of(Woken));
    else
      Coroutines.wake(Woken);
  });
  TheStacks.scan(Mode, Visitor);
  forEachThread([&](Thread &T) {
    Visitor.Group = {"thread", T.Number};
    T.Locals.scan(Begin("thread-local"));
    for (uintptr_t &Argument : T.Arguments)
      if (Argument)
        Visitor.Visit(Begin("argument"), &Argument, SP_SLOT_REF);
  });
  Visitor.Group = {};
  bool YoungOnly = Mode == StackScan::Minor;
  TheCode.scanGlobals(YoungOnly, Begin("global"));
  Handles.scan(YoungOnly, Begin("handle"));
  Registered.scanRanges(Begin("registered root"));
  Registered.runScanners(Begin("scanner's slot"));
  Coroutines.scan(Mode, Begin("coroutine frame"));
  for (uintptr_t &Object : FollowedByDetectors)
    Visitor.Visit(Begin("detector's root"), &Object, SP_SLOT_REF);
  Begin("queued finalizer");
  TheHeap.ReadyFinalizers.scan(YoungOnly, [&](uintptr_t *Word) {
    return Visitor.Visit(Visitor, Word, SP_SLOT_REF);
  });
}

void ProcessRoots::scanOwned(OwnedRoots &Roots, StackScan Mode,
                             RootVisitor &Visitor) {
  if (Roots.OutlivesOwner)
    return Coroutines.scanOwned(Roots, Mode, Visitor);
  StackRecord &Stack = StackRecord::of(Roots);
  TheStacks.scanSuspended(Stack, Mode, Visitor);
  if (Mode == StackScan::Minor)
    return;
  // Had these been pinned with the rest, they could have kept their own owner.
  size_t First = PinnedByCalls.size();
  TheStacks.listPinsOf(Stack, Stack.Top, Mode, PinnedByCalls);
  pinObjects(First);
  for (size_t I = First; I < PinnedByCalls.size(); ++I)
    Visitor.visitSlot(addressOf(&PinnedByCalls[I]), SP_SLOT_REF);
}

void ProcessRoots::dropOwned(OwnedRoots &Roots) {
  TheStacks.orphan(StackRecord::of(Roots));
}

void ProcessRoots::pinObjects(size_t First) {
  size_t Kept = First;
  for (size_t I = First; I < PinnedByCalls.size(); ++I)
    // The bits of a tagged word may have been passed as they were.
    if (Ref Object = TheHeap.findObject(PinnedByCalls[I] & SP_TARGET_ADDRESS)) {
      ++TheHeap.Pins[Object];
      PinnedByCalls[Kept++] = Object.address();
    }
  PinnedByCalls.resize(Kept);
}

void ProcessRoots::takePins(StackScan Mode) {
  TheStacks.listPins(Mode, PinnedByCalls);
  pinObjects(0);
}

void ProcessRoots::releasePins() {
  for (uintptr_t Object : PinnedByCalls)
    if (!--*TheHeap.Pins.find(Ref(Object)))
      TheHeap.Pins.erase(Ref(Object));
  PinnedByCalls.shrink();
}

} // namespace seedpoint
