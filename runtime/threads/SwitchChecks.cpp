#include "threads/SwitchChecks.h"

#include "arch/SignalContext.h"
#include "roots/Registry.h"
#include "threads/RuntimeScope.h"
#include "unwind/UnwindTables.h"

#define SP_SWITCH_ADVICE                                                       \
  "Switch with swapcontext, or in an SP_NATIVE function under sp_stack_switch"

namespace seedpoint {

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
        CodeName(ReturnAddress).str());
}

void refuseUnseenSwitch(uintptr_t ReturnAddress) {
  fatal("the code at %s is on a stack that its thread reached unseen, where no "
        "collection can find references. " SP_SWITCH_ADVICE,
        CodeName(ReturnAddress).str());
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
