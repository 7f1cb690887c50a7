#include "late/Switches.h"

#include "late/Boundary.h"
#include "support/Callees.h"
#include "support/Managed.h"

#include "llvm/Support/Regex.h"

namespace seedpoint {

/// Whether it is assembly that loads the stack pointer.
static bool loadsStackPointer(Function &F) {
  static const Regex Load("(mov|xchg)q?[[:space:]]([^;\n]*,[[:space:]]*%rsp|"
                          "[[:space:]]*r?sp[[:space:]]*,)",
                          Regex::IgnoreCase);
  return isAssembly(F) && any_of(collect<CallBase>(F), [](CallBase *Call) {
           auto *Text = dyn_cast<InlineAsm>(Call->getCalledOperand());
           return Text && Load.match(Text->getAsmString());
         });
}

bool maySwitchUnseen(const CallBase &Call) {
  Function *Callee = calleeOf(Call);
  return Callee && loadsStackPointer(*Callee);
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
