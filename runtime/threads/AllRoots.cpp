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
  forEachThread([&](MutatorThread &T) {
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

} // namespace seedpoint
