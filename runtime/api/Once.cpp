// pthread_once and call_once, for instrumented code. A thread that waits there
// must let others collect, since the one that runs the routine may need to.
#include "base/Export.h"
#include "threads/Thread.h"

#include <pthread.h>
#include <threads.h>

using namespace seedpoint;

extern "C" {
void sp_blocking_enter();
void sp_blocking_leave();
void seedpointEnterBlocking(const Frame &Caller);
}

namespace {

thread_local void (*PendingRoutine)() = nullptr;

/// If the routine throws, the thread is rightly left running.
void runPendingRoutine() {
  Frame Waiting = ThisThread ? ThisThread->Top : Frame{};
  sp_blocking_leave();
  PendingRoutine();
  seedpointEnterBlocking(Waiting);
}

} // namespace

SP_EXPORT int sp_pthread_once(pthread_once_t *Control, void (*Routine)()) {
  PendingRoutine = Routine;
  sp_blocking_enter();
  int Error = pthread_once(Control, runPendingRoutine);
  sp_blocking_leave();
  return Error;
}

SP_EXPORT void sp_call_once(once_flag *Flag, void (*Routine)()) {
  PendingRoutine = Routine;
  sp_blocking_enter();
  call_once(Flag, runPendingRoutine);
  sp_blocking_leave();
  // The frame that entered must still be there, so this is no tail call.
  __asm__ volatile("");
}
