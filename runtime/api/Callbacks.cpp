// How control comes back into compiled code: by a call, a signal or a jump.
// The stubs call into this file, so it uses general registers only.
#include "api/Callbacks.h"

#include "api/Arguments.h"
#include "collect/Startup.h"
#include "schedule/Schedule.h"
#include "threads/Cleanups.h"
#include "threads/Handlers.h"
#include "threads/Switches.h"

using namespace seedpoint;

void seedpoint::attachCallingThread() {
  seedpointKeepVectors(
      [](void *) {
        startRuntime();
        if (!ThisThread)
          attachNumberedThread(schedule::ownThreadNumber());
      },
      nullptr);
}

extern "C" bool seedpointBeginCallback(Transition &Callback) {
  beginCallback(attachedThread(), Callback);
  return true;
}

/// The token is the state that the thread was in. It is never zero, so a signal
/// in the middle of a transition gives a state that cannot be outside.
SP_EXPORT uintptr_t sp_enter() {
  Thread &Self = attachedThread();
  StateWord Outside = Self.word();
  if (enterInPlace(Self))
    return uintptr_t(State::Detached);
  return isOutside(Outside.state()) ? Outside.Bits : uintptr_t(State::Parked);
}

SP_EXPORT void sp_leave(uintptr_t Token) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect())
    return;
  StateWord Outside = State::Running;
  Outside.Bits = Token;
  if (!Token || Outside.state() == State::Detached)
    leaveIfEntered(*Self);
  else if (isOutside(Outside.state()))
    goOutside(*Self, Outside);
}

SP_EXPORT void sp_landing_prepare(sp_landing_state *Saved) {
  *Saved = {cleanupList(), ThisThread ? ThisThread->Handlers : 0, nullptr, 0,
            0};
  if (ThisThread)
    prepareLanding(*ThisThread, *Saved);
}

/// glibc runs no cleanup for __builtin_longjmp, nor for a jump from a signal
/// stack that lies within the thread's own.
SP_EXPORT void sp_landing(const sp_landing_state *Saved) {
  auto *Cleanups = static_cast<_pthread_cleanup_buffer *>(Saved->cleanups);
  if (!ThisThread && !Saved->stack) {
    cleanupList() = Cleanups;
    return;
  }
  Thread &Self = attachedThread();
  // Its own stack's list may run through frames that are gone.
  if (Self.Current == Saved->stack && !Self.Departed)
    cleanupList() = Cleanups;
  StateWord Outside = Self.word();
  // The frames of the call that it left are gone, so it must not wait there.
  comeBack(Self, State::Running);
  arriveByJump(Self, *Saved, Outside);
  cleanupList() = Cleanups;
  while (Self.Handlers > Saved->handlers)
    abandonHandler(Self);
  if (!Self.Handlers)
    endInterruption(Self);
}

SP_EXPORT int sp_sigaction(int Signal, const struct sigaction *New,
                           struct sigaction *Old, Sigaction Real) {
  return installHandler(Signal, New, Old, Real);
}

/// Each spelling of signal chooses its own flags, so the real one goes first.
SP_EXPORT sighandler_t sp_signal(int Signal, sighandler_t Handler,
                                 sighandler_t (*Install)(int, sighandler_t),
                                 Sigaction Real) {
  BlockSignals Blocked;
  struct sigaction Before, Now;
  if (installHandler(Signal, nullptr, &Before, Real) != 0 ||
      Install(Signal, Handler) == SIG_ERR || Real(Signal, nullptr, &Now) != 0 ||
      installHandler(Signal, &Now, nullptr, Real) != 0)
    return SIG_ERR;
  return Before.sa_handler;
}
