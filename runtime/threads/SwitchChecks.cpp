#include "threads/SwitchChecks.h"

#include "arch/SignalContext.h"
#include "os/Process.h"
#include "roots/Registry.h"
#include "run/Run.h"
#include "threads/RuntimeScope.h"
#include "unwind/Symbolizer.h"
#include "unwind/UnwindTables.h"

#include <new>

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

void checkHoldsNothing(const Transition &Call) {
  RuntimeScope Scope("a switch of stacks");
  RootLambda IsReference([](uintptr_t *Word, unsigned Kind) {
    return TheHeap.contains(Slot(Word, Kind).target(TheHeap.Tags));
  });
  if (uintptr_t Holder = findFrameWithRoots(callerOf(Call), IsReference))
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
