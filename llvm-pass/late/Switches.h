// Direct calls to the functions that are known to switch stacks need no
// sp_stack_switch, in instrumented code or native.
#ifndef SEEDPOINT_LATE_SWITCHES_H
#define SEEDPOINT_LATE_SWITCHES_H

#include "support/LLVM.h"

namespace seedpoint {

/// Whether the callee is naked and may switch. It is then called as foreign.
bool maySwitchUnseen(const CallBase &Call);

bool switchesStacks(const CallBase &Call);

/// Replaces such a call by one that tells the runtime, and returns that.
CallBase &routeSwitch(CallBase &Call);
void routeSwitches(Function &F);

} // namespace seedpoint

#endif
