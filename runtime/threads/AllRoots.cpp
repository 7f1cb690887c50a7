#include "threads/AllRoots.h"

#include "roots/Registry.h"
#include "threads/Thread.h"

namespace seedpoint {

void ProcessRoots::scan(StackScan Mode, RootVisitor &Visitor) {
  auto Begin = [&](const char *Source) -> RootVisitor & {
    Visitor.Source = Source;
    Visitor.ReturnAddress = Visitor.Origin = 0;
    Visitor.Global = nullptr;
    return Visitor;
  };
  forEachThread([&](Thread &T) {
    Visitor.Group = {"thread", T.Number};
    if (T.Top.PC)
      T.Stack.scan(T.Top, Mode, Begin("stack slot"));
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
  Begin("queued finalizer");
  TheHeap.ReadyFinalizers.scan(YoungOnly, [&](uintptr_t *Word) {
    return Visitor.Visit(Visitor, Word, SP_SLOT_REF);
  });
}

void ProcessRoots::takePins(StackScan Mode) {
  forEachThread([&](Thread &T) {
    if (T.Top.PC)
      T.Stack.listPins(T.Top, Mode, PinnedByCalls);
  });
  PinnedByCalls.filter([](uintptr_t &Word) {
    // The bits of a tagged word may have been passed as they were.
    Ref Object = TheHeap.findObject(Word & SP_TARGET_ADDRESS);
    Word = Object.address();
    return Object && ++TheHeap.Pins[Object];
  });
}

void ProcessRoots::releasePins() {
  for (uintptr_t Object : PinnedByCalls)
    if (!--*TheHeap.Pins.find(Ref(Object)))
      TheHeap.Pins.erase(Ref(Object));
  PinnedByCalls.shrink();
}

} // namespace seedpoint
