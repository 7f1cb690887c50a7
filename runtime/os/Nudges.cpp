#include "os/Nudges.h"

#include "base/Print.h"
#include "os/Signals.h"

#include <time.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr int NudgeSignal = SIGSTKFLT;

struct {
  /// Null unless nudges are wanted.
  void (*volatile Work)();
  timer_t Timer;
  itimerspec Once;
  struct sigaction Displaced;
} Nudges;

/// The timer starts again only after the work, so the thread always gets on.
void onNudge(int) {
  KeepErrno Kept;
  if (auto *Work = Nudges.Work) {
    Work();
    timer_settime(Nudges.Timer, 0, &Nudges.Once, nullptr);
  }
}

void changeMask(int How) {
  sigset_t Only;
  sigemptyset(&Only);
  sigaddset(&Only, NudgeSignal);
  pthread_sigmask(How, &Only, nullptr);
}

} // namespace

void startNudges(void (*Work)(), long IntervalMicroseconds) {
  KeepErrno Kept;
  sigevent Event = {};
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = NudgeSignal;
  Event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &Event, &Nudges.Timer) != 0)
    return;
  struct sigaction Ours = {};
  Ours.sa_handler = onNudge;
  Ours.sa_flags = SA_RESTART;
  changeAction(NudgeSignal, &Ours, &Nudges.Displaced);
  Nudges.Work = Work;
  Nudges.Once.it_value.tv_nsec = IntervalMicroseconds * 1000;
  changeMask(SIG_UNBLOCK);
  timer_settime(Nudges.Timer, 0, &Nudges.Once, nullptr);
}

void stopNudges(bool InChild) {
  if (!Nudges.Work)
    return;
  KeepErrno Kept;
  Nudges.Work = nullptr;
  // A signal that is already on its way arrives before this returns.
  if (!InChild)
    timer_delete(Nudges.Timer);
  changeMask(SIG_BLOCK);
  changeAction(NudgeSignal, &Nudges.Displaced, nullptr);
}

} // namespace seedpoint
