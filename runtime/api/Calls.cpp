// How control leaves compiled code for foreign code: by a call, or by the
// return of a callback. Other threads may collect from then on, so a schedule
// counts each as a safepoint. The stubs call into this file, so it uses general
// registers only.
#include "api/Callbacks.h"
#include "api/Safepoints.h"
#include "threads/Cleanups.h"
#include "threads/QuickSwitch.h"
#include "threads/Transitions.h"
#include "threads/UnseenSwitches.h"

using namespace seedpoint;

/// The thread is about to go outside, during Call.
static void countLeaving(const Transition &Call) {
  Thread *Self = ThisThread;
  if (!Self || !Self->Buffer.Counting || !Self->mayCollect()) [[likely]]
    return;
  const Frame Caller = callerOf(Call);
  if (!schedule::dismiss(Caller, 0))
    withVectors([&] { seedpointPoll(Caller); });
}

extern "C" bool seedpointBeginSwitch(Transition &Call) {
  return departQuickly(Call) || beginSwitch(Call);
}

extern "C" bool seedpointBeginCall(Transition &Call) {
  if (Call.Target & SP_TARGET_SWITCHES)
    return isSetContext(Call) ? beginSwitch(Call) : seedpointBeginSwitch(Call);
  if (!isForeign(Call.Target & SP_TARGET_ADDRESS)) {
    if (Thread *Self = ThisThread;
        Self && !isOnKnownStack(*Self, addressOf(&Call)))
      withVectors([&] { checkStackIsKnown(*Self, callerOf(Call)); });
    return false;
  }
  if (Thread *Self = ThisThread; Self && Self->Switching && !Self->Handlers)
    return seedpointBeginSwitch(Call);
  countLeaving(Call);
  return beginCall(Call, State::Foreign);
}

extern "C" bool seedpointBeginBlocking(Transition &Call) {
  noteHandManaged();
  countLeaving(Call);
  return beginCall(Call, State::Blocking);
}

/// The call may have returned on another thread, or from another stack.
[[gnu::noinline]] static void returnFromAnywhere(Transition &Call) {
  Thread &Self = attachedThread();
  StateWord Outside = Self.word();
  comeBack(Self, Outside);
  arriveByReturn(Self, Call, Outside);
  *Self.CleanupList = Call.Cleanup.__prev;
  // A switch is counted here, where the fiber that it has resumed is safe from
  // the collector whatever has become of its owner.
  if (isSwitch(Call))
    countLeaving(Call);
}

extern "C" void seedpointEndSwitch(Transition &Call) {
  if (!returnQuickly(Call)) [[unlikely]]
    returnFromAnywhere(Call);
}

extern "C" void seedpointEndCall(Transition &Call) {
  if (isSwitch(Call))
    return seedpointEndSwitch(Call);
  if (cleanupList() != &Call.Cleanup)
    return returnFromAnywhere(Call);
  if (Thread *Self = ThisThread)
    comeBack(*Self, {State::Foreign, &Call});
  popCleanup(Call.Cleanup);
}

extern "C" void seedpointEndCallback(Transition &Callback) {
  bool Stays = Callback.Target & SP_TARGET_RETURNS_REFERENCE &&
               (Callback.Origin == Transition::Foreign ||
                (Callback.Origin == Transition::Arrived && !Callback.Outer));
  bool Leaves = Callback.Origin == Transition::Blocking ||
                (Callback.Origin == Transition::Foreign && !Stays);
  if (Leaves && Callback.Outer)
    countLeaving(*Callback.Outer);
  endCallback(Callback, Stays);
}
