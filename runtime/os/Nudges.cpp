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
  long Interval;
  struct sigaction Displaced;
} Nudges;

/// The timer starts again only after the work, and runs longer each time. So
/// the thread gets on, even where a signal makes its system call start over.
void startTimer() {
  itimerspec Once = {};
  Once.it_value = {Nudges.Interval / 1'000'000,
                   Nudges.Interval % 1'000'000 * 1000};
  Nudges.Interval += Nudges.Interval / 16;
  timer_settime(Nudges.Timer, 0, &Once, nullptr);
}

void onNudge(int) {
  KeepErrno Kept;
  if (auto *Work = Nudges.Work) {
    Work();
    startTimer();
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
  Nudges.Interval = IntervalMicroseconds;
  changeMask(SIG_UNBLOCK);
  startTimer();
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
