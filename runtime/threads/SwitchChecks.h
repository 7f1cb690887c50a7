// What a switch of stacks must ask of the stack maps, and the errors where it
// would lose references.
#ifndef SEEDPOINT_THREADS_SWITCHCHECKS_H
#define SEEDPOINT_THREADS_SWITCHCHECKS_H

#include "threads/StackRecord.h"

#include <ucontext.h>

namespace seedpoint {

/// Call is on a stack that was not added, and is about to be suspended.
void checkHoldsNothing(const Transition &Call);

/// Whether instrumented code saved the context by getcontext.
bool landsInInstrumentedCode(const ucontext_t *Context);

[[noreturn]] void refuseUnknownStack(uintptr_t ReturnAddress);
[[noreturn]] void refuseUnseenSwitch(uintptr_t ReturnAddress);
[[noreturn]] void refuseResuming(const StackRecord &Stack);

} // namespace seedpoint

#endif
