#include "threads/AllRoots.h"

#include "roots/FinalizerQueue.h"
#include "roots/Handles.h"
#include "roots/RegisteredRoots.h"
#include "threads/Thread.h"

namespace seedpoint {

void scanAllRoots(StackScan Mode, RootVisitor &Visitor) {
  auto Begin = [&](const char *Source) -> RootVisitor & {
    RootSource = Source;
    Visitor.ReturnAddress = 0;
    Visitor.Global = nullptr;
    return Visitor;
  };
  forEachThread([&](Thread &T) {
    if (T.Top.PC)
      T.Stack.scan(T.Top, Mode, Begin("stack slot"));
    T.Locals.scan(Begin("thread-local"));
    for (uintptr_t &Argument : T.Arguments)
      if (Argument)
        Visitor.Visit(Begin("argument"), &Argument, SP_SLOT_REF);
  });
  bool YoungOnly = Mode == StackScan::Minor;
  scanGlobals(Begin("global"));
  scanHandles(YoungOnly, Begin("handle"));
  scanRootRanges(Begin("registered root"));
  runScanners(Begin("scanner's slot"));
  ReadyFinalizers.scan(YoungOnly, Begin("queued finalizer"));
}

/// Kept from one collection to the next, to spare each a mapping.
static Vector<uintptr_t> PinnedByCalls;

CallPins::CallPins(StackScan Mode) {
  forEachThread([&](Thread &T) {
    if (T.Top.PC)
      T.Stack.listPins(T.Top, Mode, PinnedByCalls);
  });
  PinnedByCalls.filter([](uintptr_t &Word) {
    // The bits of a tagged word may have been passed as they were.
    Word = findObject(Word & SP_TARGET_ADDRESS);
    return Word && ++Pins[Word];
  });
}

CallPins::~CallPins() {
  for (uintptr_t Object : PinnedByCalls)
    if (!--*Pins.find(Object))
      Pins.erase(Object);
  PinnedByCalls.shrink();
}

} // namespace seedpoint
