// How control comes back into compiled code: by a call, a signal or a jump.
// The stubs call into this file, so it uses general registers only.
#include "api/Arguments.h"
#include "collect/Startup.h"
#include "schedule/Schedule.h"
#include "threads/Cleanups.h"
#include "threads/Handlers.h"

using namespace seedpoint;

/// A thread that a library started attaches itself, and stays until it exits.
static Thread &attachedThread() {
  if (!ThisThread) [[unlikely]]
    seedpointKeepVectors(
        [](void *) {
          startRuntime();
          if (!ThisThread)
            attachNumberedThread(schedule::takeThreadNumber());
        },
        nullptr);
  return *ThisThread;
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
  enterInPlace(Self);
  return isOutside(Outside.state()) ? Outside.Bits : uintptr_t(State::Parked);
}

SP_EXPORT void sp_leave(uintptr_t Token) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect())
    return;
  StateWord Outside = State::Running;
  Outside.Bits = Token;
  if (!Token)
    leaveIfEntered(*Self);
  else if (isOutside(Outside.state()))
    goOutside(*Self, Outside);
}

SP_EXPORT void sp_landing_prepare(sp_landing_state *Saved) {
  *Saved = {cleanupList(), ThisThread ? ThisThread->Handlers : 0};
}

/// glibc runs no cleanup for __builtin_longjmp, nor for a jump from a signal
/// stack that lies within the thread's own.
SP_EXPORT void sp_landing(const sp_landing_state *Saved) {
  cleanupList() = static_cast<_pthread_cleanup_buffer *>(Saved->cleanups);
  Thread *Self = ThisThread;
  if (!Self)
    return;
  // The frames of the call that it left are gone, so it must not wait there.
  comeBack(*Self, State::Running);
  while (Self->Handlers > Saved->handlers)
    abandonHandler(*Self);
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
