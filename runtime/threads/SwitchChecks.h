// What a switch of stacks must ask of the stack maps, and the errors where it
// would lose references.
#ifndef SEEDPOINT_THREADS_SWITCHCHECKS_H
#define SEEDPOINT_THREADS_SWITCHCHECKS_H

#include "threads/StackRecord.h"

#include <ucontext.h>

namespace seedpoint {

/// The return address of the newest frame from Top on that a collection might
/// have to update, or zero.
uintptr_t findFrameWithReferences(const Frame &Top);

/// Call is on a stack that was not added, and is about to be suspended.
void checkHoldsNothing(const Transition &Call);

/// Whether instrumented code saved the context by getcontext.
bool landsInInstrumentedCode(const ucontext_t *Context);

/// The context that glibc takes up when this callback, a fiber's first,
/// returns. Null if it was not started by makecontext.
const ucontext_t *findLink(const Transition &Entry);

[[noreturn]] void refuseUnknownStack(uintptr_t ReturnAddress);
[[noreturn]] void refuseUnseenSwitch(uintptr_t ReturnAddress);
[[noreturn]] void refuseUnseenDeparture(uintptr_t ReturnAddress);
[[noreturn]] void refuseResuming(const StackRecord &Stack);

} // namespace seedpoint

#endif
