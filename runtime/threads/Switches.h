// Leaving one stack and arriving at another. Switches.cpp gives the rules.
#ifndef SEEDPOINT_THREADS_SWITCHES_H
#define SEEDPOINT_THREADS_SWITCHES_H

#include "threads/Thread.h"

#include <ucontext.h>

namespace seedpoint {

/// The cleanups of a call that may switch stacks, and of a callback that
/// arrived on one. A jump may come from any stack, so they do nothing, and what
/// it lands in puts things right.
void abandonSwitch(void *);
void abandonArrival(void *);

inline bool isSwitch(const Transition &Call) {
  return Call.Cleanup.__routine == abandonSwitch;
}

inline bool isSetContext(const Transition &Call) {
  return (Call.Target & SP_TARGET_ADDRESS) ==
         reinterpret_cast<uintptr_t>(&setcontext);
}

/// Suspends the thread's stack in Call, which may switch. False if the call
/// needs no stub.
bool beginSwitch(Transition &Call);

/// Suspends a Running thread's stack in Call, or with no frames if that is
/// null, and takes the thread outside.
void leaveStack(Thread &Self, const Transition *Call);

/// The same for a fiber's first function, which Entry called and has returned.
void endFiber(Thread &Self, const Transition &Entry);

/// Learns the bounds of the stack that the thread was born with.
void findOwnStack(Thread &Self);

// The thread has just come back in the rest, from the state Outside.

/// Code has been entered at SP. Returns whether the thread has thereby arrived
/// on a stack, whose Call then says where the older frames begin.
bool arriveByCall(Thread &Self, uintptr_t SP, StateWord Outside);

/// Call has returned, and may be on another stack than the thread was on.
void arriveByReturn(Thread &Self, const Transition &Call, StateWord Outside);

/// Notes the thread's stack, for a jump that may land here from another.
void prepareLanding(const Thread &Self, sp_landing_state &Saved);
void arriveByJump(Thread &Self, const sp_landing_state &Saved,
                  StateWord Outside);

/// An unwinder is passing one of our frames. Returns whether that has been
/// dealt with. Otherwise the newest cleanup is that frame's.
bool unwindSwitch(bool EndsThread);

/// Whether the calling thread, which has left a stack, is on one with no
/// frames. Then it is running a new fiber, and not the code that switches.
bool isOnNewStack(Thread &Self);

/// Call when a stack has been added, which the thread may be on already.
void adoptIfCurrent(Thread &Self, StackRecord &Added);

} // namespace seedpoint

#endif
