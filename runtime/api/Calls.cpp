// How control leaves compiled code for foreign code: by a call, or by the
// return of a callback. Other threads may collect from then on, so a schedule
// counts each as a safepoint. The stubs call into this file, so it uses general
// registers only.
#include "api/Safepoints.h"
#include "threads/Transitions.h"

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

extern "C" bool seedpointBeginCall(Transition &Call) {
  if (!isForeign(Call.Target & SP_TARGET_ADDRESS))
    return false;
  countLeaving(Call);
  return beginCall(Call, State::Foreign);
}

extern "C" bool seedpointBeginBlocking(Transition &Call) {
  noteHandManaged();
  countLeaving(Call);
  return beginCall(Call, State::Blocking);
}

extern "C" void seedpointEndCallback(Transition &Callback) {
  bool Stays = Callback.Target & SP_TARGET_RETURNS_REFERENCE &&
               Callback.Origin == Transition::Foreign;
  bool Leaves = Callback.Origin == Transition::Blocking ||
                (Callback.Origin == Transition::Foreign && !Stays);
  if (Leaves && Callback.Outer)
    countLeaving(*Callback.Outer);
  endCallback(Callback, Stays);
}
