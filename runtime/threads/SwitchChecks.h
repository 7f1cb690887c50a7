// Stops the program where a switch of stacks would lose references.
#ifndef SEEDPOINT_THREADS_SWITCHCHECKS_H
#define SEEDPOINT_THREADS_SWITCHCHECKS_H

#include "threads/StackRecord.h"

namespace seedpoint {

/// Call is on a stack that was not added, and is about to be suspended.
void checkHoldsNothing(const Transition &Call);

[[noreturn]] void refuseUnknownStack(uintptr_t ReturnAddress);
[[noreturn]] void refuseUnseenSwitch(uintptr_t ReturnAddress);
[[noreturn]] void refuseResuming(const StackRecord &Stack);

} // namespace seedpoint

#endif
