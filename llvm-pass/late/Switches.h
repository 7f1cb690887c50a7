// Direct calls to the functions that are known to switch stacks need no
// sp_stack_switch, in instrumented code or native.
#ifndef SEEDPOINT_LATE_SWITCHES_H
#define SEEDPOINT_LATE_SWITCHES_H

#include "support/LLVM.h"

namespace seedpoint {

class Runtime;

/// Whether the callee is defined here, but is called as foreign since it may
/// switch.
bool maySwitchUnseen(const CallBase &Call);

bool switchesStacks(const CallBase &Call);

/// Replaces such a call by one that tells the runtime, and returns that.
CallBase &routeSwitch(CallBase &Call);
void routeSwitches(Function &F);

/// Has a native function report the calls that may switch stacks unseen, and
/// the stores that may reach an idle fiber or coroutine.
void checkNativeCode(Function &F, const TargetLibraryInfo &Library,
                     Runtime &RT);

} // namespace seedpoint

#endif
