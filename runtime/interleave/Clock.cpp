// The virtual clock, and the C library's functions that read it or sleep.
#include "interleave/Clock.h"

#include "base/Bits.h"
#include "interleave/Hooks.h"
#include "results/ResultFile.h"

#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

namespace seedpoint::interleave {
namespace {

/// A thread that allocates while another sleeps must not make millions of
/// collections, so they take time too.
constexpr uint64_t CollectionNanoseconds = 40'000, MoveNanoseconds = 10;

constexpr unsigned Clocks = CLOCK_BOOTTIME + 1;

constinit struct {
  /// The time since the second thread, but for collections.
  uint64_t Elapsed = 0;
  /// What each clock read when Elapsed was zero.
  uint64_t Origin[Clocks] = {};
  /// The program may never see an earlier time than these.
  uint64_t LatestSeen[Clocks] = {};
  /// Atomic.
  bool TimeWasLost = false;
} State;

uint64_t collectingTime() {
  // The runs of an exhaustive sweep must all take the same path.
  if (schedule::settings().Schedule == Policy::Exhaustive)
    return 0;
  const protocol::Counters &Totals = TheResults.contents().Totals;
  return (Totals.Minors + Totals.Fulls) * CollectionNanoseconds +
         Totals.Moved * MoveNanoseconds;
}

uint64_t now() { return State.Elapsed + collectingTime(); }

uint64_t addTimes(uint64_t A, uint64_t B) {
  return A > Never - B ? Never : A + B;
}

clockid_t preciseForm(clockid_t Clock) {
  return Clock == CLOCK_REALTIME_COARSE    ? CLOCK_REALTIME
         : Clock == CLOCK_MONOTONIC_COARSE ? CLOCK_MONOTONIC
                                           : Clock;
}

/// Allocators read the clock under locks of their own, so a reading is no step.
/// But a thread that does nothing else is waiting for another.
void countReading() {
  constexpr unsigned MostInARow = 256;
  if (__atomic_load_n(&State.TimeWasLost, __ATOMIC_RELAXED))
    return release("the program read the clock after a long, unseen wait");
  catchUp();
  advanceClock(CallNanoseconds);
  Participant &Me = *Self;
  Me.Readings = Me.Steps == Me.StepOfReadings ? Me.Readings + 1 : 0;
  Me.StepOfReadings = Me.Steps;
  if (Me.Readings == MostInARow)
    yield();
}

/// Unit is the precision with which the program will see it.
uint64_t readClock(clockid_t Clock, uint64_t Unit = 1) {
  Clock = preciseForm(Clock);
  if (RuntimeDepth)
    return realNanoseconds(Clock);
  __atomic_store_n(&TheResults.contents().Totals.ReadClock, 1,
                   __ATOMIC_RELAXED);
  if (hasTurn())
    countReading();
  if (phase() == Phase::InTurns)
    return State.Origin[Clock] + now();
  uint64_t &Latest = State.LatestSeen[Clock], Time = realNanoseconds(Clock);
  if (phase() == Phase::OneThread) {
    // The first reading may become the origin, and a program that counts whole
    // milliseconds from it must see them tick at the same steps in every run.
    if (!Latest && !schedule::settings().ForkPoint)
      Unit = greatest(Unit, Millisecond);
    Latest = greatest(Latest, Time - Time % Unit);
    return Latest;
  }
  return greatest(Time, Latest);
}

int getTime(clockid_t Clock, timespec *Time) {
  if (!isVirtual(Clock) || !Time)
    return Real<clock_gettime>(Clock, Time);
  *Time = toTimespec(readClock(Clock));
  return 0;
}

int getTimeOfDay(timeval *Time, void *Zone) {
  if (Zone || !Time)
    if (int Status = Real<gettimeofday>(Time, Zone); Status != 0 || !Time)
      return Status;
  timespec Now = toTimespec(readClock(CLOCK_REALTIME, 1000));
  *Time = {Now.tv_sec, Now.tv_nsec / 1000};
  return 0;
}

time_t getSeconds(time_t *Out) {
  auto Now = time_t(readClock(CLOCK_REALTIME, Second) / Second);
  return Out ? *Out = Now : Now;
}

int getCalendarTime(timespec *Time, int Base) {
  if (Base != TIME_UTC)
    return Real<timespec_get>(Time, Base);
  getTime(CLOCK_REALTIME, Time);
  return Base;
}

/// Time that a lone thread sleeps must not be lost when the clock starts.
int sleepAlone(clockid_t Clock, int Flags, const timespec *Time,
               timespec *Left) {
  uint64_t Length = isValid(Time) ? toNanoseconds(*Time) : 0;
  int Error = Real<clock_nanosleep>(Clock, Flags, Time, Left);
  if (!Error && phase() == Phase::OneThread && isVirtual(Clock))
    for (clockid_t Each = 0; Each < clockid_t(Clocks); ++Each)
      if (uint64_t &Latest = State.LatestSeen[Each])
        Latest = Flags ? realNanoseconds(Each) : Latest + Length;
  return Error;
}

int sleepOn(clockid_t Clock, int Flags, const timespec *Time, timespec *Left) {
  if (!hasTurn() || !isValid(Time) ||
      (Clock != CLOCK_REALTIME && Clock != CLOCK_MONOTONIC &&
       Clock != CLOCK_BOOTTIME))
    return sleepAlone(Clock, Flags, Time, Left);
  const bool Absolute = Flags & TIMER_ABSTIME;
  // The kernel's timers have this much slack, so no sleep is shorter.
  constexpr uint64_t Slack = 50'000;
  const Deadline Until =
      Absolute ? deadlineAt(Clock, *Time)
               : deadlineAfter(greatest(toNanoseconds(*Time), Slack));
  WaitResult Result = await(
      {.Reason = "in a sleep",
       .Until = Until,
       .Ends = Until.Virtual == Never ? EndedBy::Outside : EndedBy::ThreadsOnly,
       .Interruption = OnSignal::Fail,
       .Cancellable = true});
  const timespec Rest = remaining(Until);
  if (Result == WaitResult::Released)
    return Real<clock_nanosleep>(Clock, Flags, Absolute ? Time : &Rest, Left);
  if (Result != WaitResult::Interrupted)
    return 0;
  if (Left && !Absolute)
    *Left = seenRemaining(Until);
  return EINTR;
}

int sleepNanoseconds(const timespec *Time, timespec *Left) {
  int Error = sleepOn(CLOCK_REALTIME, 0, Time, Left);
  return Error ? failWith(Error) : 0;
}

int sleepMicroseconds(useconds_t Count) {
  timespec Time = toTimespec(uint64_t(Count) * 1000);
  return sleepNanoseconds(&Time, nullptr);
}

unsigned sleepSeconds(unsigned Count) {
  timespec Time = {Count, 0};
  return sleepNanoseconds(&Time, &Time) == 0 ? 0 : unsigned(Time.tv_sec);
}

int sleepC11(const timespec *Time, timespec *Left) {
  int Error = sleepOn(CLOCK_REALTIME, 0, Time, Left);
  return !Error ? 0 : Error == EINTR ? -1 : -2;
}

} // namespace

uint64_t toNanoseconds(const timespec &Time) {
  return uint64_t(Time.tv_sec) >= Never / 4 / Second
             ? Never
             : Time.tv_sec * Second + Time.tv_nsec;
}

timespec toTimespec(uint64_t Nanoseconds) {
  return {time_t(Nanoseconds / Second), long(Nanoseconds % Second)};
}

uint64_t realNanoseconds(clockid_t Clock) {
  timespec Time = {};
  Real<clock_gettime>(Clock, &Time);
  return toNanoseconds(Time);
}

bool isVirtual(clockid_t Clock) {
  return unsigned(Clock) < Clocks && Clock != CLOCK_PROCESS_CPUTIME_ID &&
         Clock != CLOCK_THREAD_CPUTIME_ID;
}

Deadline deadlineAfter(uint64_t Nanoseconds) {
  catchUp();
  return {addTimes(now(), Nanoseconds),
          addTimes(realNanoseconds(), Nanoseconds), Nanoseconds};
}

Deadline deadlineAt(clockid_t Clock, const timespec &Time) {
  catchUp();
  uint64_t Then = toNanoseconds(Time), Now = State.Origin[Clock] + now();
  return deadlineAfter(Then == Never ? Never : Then - least(Then, Now));
}

bool hasPassed(const Deadline &When) {
  return When.Virtual != Never && When.Virtual <= now();
}

timespec remaining(const Deadline &When) {
  return toTimespec(When.Real - least(When.Real, realNanoseconds()));
}

timespec seenRemaining(const Deadline &When) {
  return phase() == Phase::InTurns
             ? toTimespec(When.Virtual - least(When.Virtual, now()))
             : remaining(When);
}

void startClock() {
  State.Elapsed = 0 - collectingTime();
  // The program may measure from a reading that it took a moment ago.
  for (clockid_t Clock = 0; Clock < clockid_t(Clocks); ++Clock) {
    uint64_t Time = realNanoseconds(Clock), Latest = State.LatestSeen[Clock];
    State.Origin[Clock] = Time < Latest + Second ? Latest
                          : schedule::settings().ForkPoint
                              ? Time - Time % Second + Second
                              : Time - Time % Second;
  }
}

void advanceClock(uint64_t Nanoseconds) { State.Elapsed += Nanoseconds; }

void advanceClockTo(uint64_t Virtual) {
  State.Elapsed += Virtual - least(Virtual, now());
}

void stopClock() {
  if (phase() != Phase::InTurns)
    return;
  // The clock may have jumped to a deadline that has not really come.
  const Participant *Holder = TheTurns.Holder;
  uint64_t Ahead =
      TheTurns.Idle ? toNanoseconds(remaining(Holder->Waiting.Until)) : 0;
  for (unsigned Clock = 0; Clock < Clocks; ++Clock)
    State.LatestSeen[Clock] = State.Origin[Clock] + now() - least(Ahead, now());
}

void noteLostTime() {
  __atomic_store_n(&State.TimeWasLost, true, __ATOMIC_RELAXED);
}

void resetClock() {
  stopClock();
  State.TimeWasLost = false;
}

void addClockHooks(HookList &Hooks) {
  SP_HOOK_ALWAYS(clock_gettime, getTime);
  SP_HOOK_ALWAYS(gettimeofday, getTimeOfDay);
  SP_HOOK_ALWAYS(time, getSeconds);
  SP_HOOK_ALWAYS(timespec_get, getCalendarTime);
  SP_HOOK_ALWAYS(clock_nanosleep, sleepOn);
  SP_HOOK_ALWAYS(nanosleep, sleepNanoseconds);
  SP_HOOK_ALWAYS(usleep, sleepMicroseconds);
  SP_HOOK_ALWAYS(sleep, sleepSeconds);
  SP_HOOK_ALWAYS(thrd_sleep, sleepC11);
}

} // namespace seedpoint::interleave
