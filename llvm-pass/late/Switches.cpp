#include "late/Switches.h"

#include "late/Boundary.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/StackSwitches.h"

namespace seedpoint {

bool maySwitchUnseen(const CallBase &Call) {
  Function *Callee = calleeOf(Call);
  return Callee && (Callee->hasFnAttribute(ForeignAttribute) ||
                    (isAssembly(*Callee) &&
                     any_of(instructions(*Callee), loadsStackPointer)));
}

/// The second pair is all that Boost.Context switches with.
bool switchesStacks(const CallBase &Call) {
  return is_contained(
             {"swapcontext", "setcontext", "jump_fcontext", "ontop_fcontext"},
             externalName(Call)) &&
         !Call.isMustTailCall() &&
         none_of(Call.getFunctionType()->subtypes(), containsManaged) &&
         !Call.getFunction()->hasFnAttribute(LeafAttribute);
}

CallBase &routeSwitch(CallBase &Call) {
  if (Function *Callee = calleeOf(Call); Callee->hasDefaultVisibility())
    Callee->setDSOLocal(false);
  CallBase *New =
      callThroughStub(Call, EntryPoint::sp_call, SP_TARGET_SWITCHES);
  takePlaceOf(Call, *New);
  return *New;
}

void routeSwitches(Function &F) {
  // Nothing would bring the thread in where a native getcontext returns again.
  for (CallBase *Call : collect<CallBase>(F))
    if (switchesStacks(*Call) && externalName(*Call) != "setcontext")
      routeSwitch(*Call);
}

} // namespace seedpoint
