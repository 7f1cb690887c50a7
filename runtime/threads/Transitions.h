// Going outside and coming back. Transitions.cpp gives the rules.
#ifndef SEEDPOINT_THREADS_TRANSITIONS_H
#define SEEDPOINT_THREADS_TRANSITIONS_H

#include "threads/Callees.h"
#include "threads/RuntimeScope.h"
#include "threads/UnseenSwitches.h"

namespace seedpoint {

/// For code that a stub calls, which must keep the vector registers.
template <class Function> void withVectors(Function Body) {
  probeStack();
  seedpointKeepVectors([](void *Own) { (*static_cast<Function *>(Own))(); },
                       &Body);
}

/// Makes a Running thread Foreign or Blocking. The call that Outside names must
/// not return until the thread has come back.
void goOutside(Thread &Self, StateWord Outside);

/// The same for a thread that has departed from its stack. In an inhibit region
/// it stays Running, but still comes in wherever it arrives.
void goOutsideToSwitch(Thread &Self);

/// Makes the thread Running, once no collection is in progress. Outside says
/// where its frames begin meanwhile.
void comeBack(Thread &Self, StateWord Outside);

/// Brings in a thread that is outside, with no record to take it out again. It
/// stays until the foreign call that it is in returns, or until leaveIfEntered.
/// Returns whether the thread has arrived on another stack.
bool enterInPlace(Thread &Self);
/// Takes the thread outside again if enterInPlace brought it in.
void leaveIfEntered(Thread &Self);

/// Brings the thread in until the hand-managed code that is running returns to
/// foreign code.
void enterUntilReturn(Thread &Self);
/// Whether this return address is one that takes such a thread out again.
bool isDetour(uintptr_t ReturnAddress);

/// For the functions of the API that deal in references. Whoever calls one is
/// hand-managed, even if foreign code called it.
inline void noteHandManaged() {
  if (sp_mutator_v1.outside == SP_OUTSIDE_FOREIGN ||
      sp_mutator_v1.outside == SP_OUTSIDE_SWITCHING) [[unlikely]]
    enterUntilReturn(*ThisThread);
  else if (hasNativeFiles()) [[unlikely]]
    checkCallerIsOnKnownStack();
}

/// The calling thread, Running; or a stop that names the function that needed
/// it.
Thread &runningThread(const char *Function);

/// Finds the thread's copies of thread-local roots, if there are new ones.
void refreshLocals(Thread &Self);

/// Finds where the thread's frames end, if no callback's record says so.
void findStackBase(Thread &Self);

inline Transition *asTransition(_pthread_cleanup_buffer *Cleanup,
                                void (*Routine)(void *)) {
  return Cleanup && Cleanup->__routine == Routine
             ? reinterpret_cast<Transition *>(Cleanup)
             : nullptr;
}
/// The cleanup of a callback that came on the stack of its call.
void abandonCallback(void *Callback);

/// The first half of sp_callback, on an attached thread.
void beginCallback(Thread &Self, Transition &Callback);
/// The second half. With Stay, the thread does not go outside again.
void endCallback(Transition &Callback, bool Stay);

/// Whether a call to this address leaves the code that knows of the heap.
bool isForeign(uintptr_t Target);
/// Takes the thread outside for a call, unless it cannot be stopped there.
bool beginCall(Transition &Call, State Outside);

} // namespace seedpoint

#endif
