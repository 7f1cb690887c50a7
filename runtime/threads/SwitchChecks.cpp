#include "threads/SwitchChecks.h"

#include "arch/SignalContext.h"
#include "os/Process.h"
#include "roots/Registry.h"
#include "run/Run.h"
#include "threads/RuntimeScope.h"
#include "unwind/Symbolizer.h"
#include "unwind/UnwindTables.h"

#include <new>
#include <stdlib.h>

#define SP_SWITCH_ADVICE                                                       \
  "Switch with swapcontext, or in an SP_NATIVE function under sp_stack_switch"

namespace seedpoint {

/// Names the function of a call if it can. The program is about to stop, on a
/// stack that may be too small for a Symbolizer.
static const char *nameCaller(uintptr_t ReturnAddress) {
  BlockSignals Blocked;
  constexpr size_t NameBytes = 1024;
  auto &Buffer = *static_cast<char (*)[NameBytes]>(mapTable(NameBytes));
  auto &Symbols = *new (mapTable(sizeof(Symbolizer)))
                      Symbolizer(run::TheRun.Wanted.Symbolizer);
  Text Name(Buffer);
  if (LoadedImage Image; findLoadedImage(ReturnAddress, Image)) {
    Symbols.lookUp(*Image.Path ? Image.Path : executablePath(),
                   ReturnAddress - 1 - Image.Bias);
    for (Symbolizer::Symbol Found = {}; Symbols.next(Found) && *Found.Function;)
      Name.add("%s%s %s", *Buffer ? ", inlined in " : "", Found.Function,
               Found.FileAndLine);
  }
  Symbols.~Symbolizer();
  if (!*Buffer)
    Name.add("%s", CodeName(ReturnAddress).str());
  return Buffer;
}

uintptr_t findFrameWithReferences(const Frame &Top) {
  RuntimeScope Scope("a switch of stacks");
  RootLambda IsReference([](uintptr_t *Word, unsigned Kind) {
    return TheHeap.contains(Slot(Word, Kind).target(TheHeap.Tags));
  });
  return findFrameWithRoots(Top, IsReference);
}

void checkHoldsNothing(const Transition &Call) {
  if (uintptr_t Holder = findFrameWithReferences(callerOf(Call)))
    refuseUnknownStack(Holder);
}

bool landsInInstrumentedCode(const ucontext_t *Context) {
  RuntimeScope Scope("a switch of stacks");
  Lock Held(TheCode.Mutex);
  uintptr_t PC = interruptedPC(*Context);
  UnwindEntry Entry;
  return findUnwindEntry(PC, Entry) != Lifetime::NotFound &&
         Entry.Begin != PC && TheCode.findMappedFunction(Entry.Begin);
}

/// Where every function that makecontext starts returns to. It has no name.
static uintptr_t findEndOfContexts() {
  static struct {
    uintptr_t End;
    ucontext_t Context;
    uintptr_t Stack[32];
  } Probe;
  RuntimeScope Scope("a switch of stacks");
  Lock Held(TheCode.Mutex);
  if (!Probe.End) {
    Probe.Context.uc_stack.ss_sp = Probe.Stack;
    Probe.Context.uc_stack.ss_size = sizeof Probe.Stack;
    makecontext(&Probe.Context, abort, 0);
    Probe.End = firstReturnAddress(Probe.Context);
  }
  return Probe.End;
}

const ucontext_t *findLink(const Transition &Entry) {
  return Entry.PC == findEndOfContexts() ? linkOfContext(Entry.BP) : nullptr;
}

void refuseUnknownStack(uintptr_t ReturnAddress) {
  fatal("a fiber is suspended on a stack that was not added, where no "
        "collection can find the references of %s. Give its memory to "
        "sp_stack_add before the fiber starts",
        nameCaller(ReturnAddress));
}

void refuseUnseenSwitch(uintptr_t ReturnAddress) {
  fatal("the code at %s is on a stack that its thread reached unseen, where no "
        "collection can find references. " SP_SWITCH_ADVICE,
        nameCaller(ReturnAddress));
}

void refuseUnseenDeparture(uintptr_t ReturnAddress) {
  fatal("a fiber switched to %s unseen, so no collection can find its "
        "references. " SP_SWITCH_ADVICE,
        nameCaller(ReturnAddress));
}

void refuseResuming(const StackRecord &Stack) {
  if (Stack.Runner)
    fatal("a fiber was resumed while thread t%u was on its stack. A fiber that "
          "changes threads must be left by swapcontext or under "
          "sp_stack_switch, and resumed only after that",
          Stack.Runner->Number);
  if (Stack.Kind == StackRecord::Orphaned)
    fatal("a fiber was resumed after its owner was collected, so its "
          "references are stale. Keep the owner reachable until the switch has "
          "returned, as by sp_keep_alive");
  fatal("a fiber was resumed after its frames were given up, so its references "
        "are stale: its stack was removed, used by another fiber, or left by a "
        "jump. " SP_SWITCH_ADVICE);
}

} // namespace seedpoint
