// Starting, joining, cancelling and signalling threads.
#include "base/Bits.h"
#include "interleave/Hooks.h"
#include "interleave/Watcher.h"

#include <limits.h>
#include <poll.h>
#include <sched.h>

// NOLINTNEXTLINE(readability-identifier-naming): the sanitizer's own name
extern "C" __attribute__((weak, visibility("default"))) void __tsan_init();

namespace seedpoint::interleave {
namespace {

pthread_key_t ExitKey;

/// Other keys' destructors, the collector's among them, run in turn too.
void onThreadExit(void *) {
  if (!Self)
    return;
  // The schedule's record goes first. A thread that was cancelled
  // asynchronously may not have the turn.
  if (hasTurn())
    catchUp();
  if (++Self->ExitRounds < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(ExitKey, Self);
  else
    leaveTurns();
}

Participant &enter(void *Record) {
  auto &New = *static_cast<Participant *>(Record);
  enterTurns(New);
  pthread_setspecific(ExitKey, &New);
  return New;
}

void *runPosix(void *Record) {
  Participant &New = enter(Record);
  return New.Body.Posix(New.Argument);
}

int runC11(void *Record) {
  Participant &New = enter(Record);
  return New.Body.C11(New.Argument);
}

/// Null if the new thread is to run freely.
Participant *prepareThread(void *Argument) {
  KeepErrno Errno;
  if (TheTurns.Obstacle)
    release("%s", TheTurns.Obstacle);
  if (phase() == Phase::OneThread) {
    beginTurns();
    pthread_setspecific(ExitKey, Self);
    if (!startWatcher())
      release("the runtime could not start a thread of its own");
  }
  if (!hasTurn())
    return nullptr;
  Participant &New = newParticipant(schedule::takeAnnouncedNumber());
  New.Argument = Argument;
  return &New;
}

/// The turn stays here, since AddressSanitizer holds a lock around the call.
void finishStarting(Participant &New, bool Started, const pthread_t *Id) {
  TurnsLock Held;
  if (!Started)
    return freeParticipant(New);
  New.Id = *Id;
  // A released thread is already running.
  if (phase() == Phase::InTurns)
    New.Waiting = ForTurn;
}

int createThread(pthread_t *Id, const pthread_attr_t *Attributes,
                 void *(*Body)(void *), void *Argument) {
  Participant *New = prepareThread(Argument);
  if (!New)
    return Real<pthread_create>(Id, Attributes, Body, Argument);
  New->Body.Posix = Body;
  int Error = Real<pthread_create>(Id, Attributes, runPosix, New);
  finishStarting(*New, !Error, Id);
  return Error;
}

int createC11Thread(thrd_t *Id, thrd_start_t Body, void *Argument) {
  Participant *New = prepareThread(Argument);
  if (!New)
    return Real<thrd_create>(Id, Body, Argument);
  New->Body.C11 = Body;
  int Status = Real<thrd_create>(Id, runC11, New);
  finishStarting(*New, Status == thrd_success, Id);
  return Status;
}

Participant *findThread(pthread_t Id) {
  for (Participant *Each : TheTurns.Live)
    if (Each->Id == Id)
      return Each;
  return nullptr;
}

const Participant *joinedThread(const Participant &Waiter) {
  return findThread(pthread_t(Waiter.Waiting.Value));
}

int joinThread(pthread_t Id, void **Result, clockid_t Clock = CLOCK_REALTIME,
               const timespec *Time = nullptr) {
  Wait What = {
      .Reason = "to join",
      .Object = &TheTurns,
      .IsOver = [](const Participant &Waiter) { return !joinedThread(Waiter); },
      .Blocker = joinedThread,
      .Value = long(Id),
      .Cancellable = true};
  if (Id != pthread_self() && readDeadline(Clock, Time, What.Until) &&
      await(What) == WaitResult::TimedOut)
    return ETIMEDOUT;
  return Time ? Real<pthread_clockjoin_np>(Id, Result, Clock, Time)
              : Real<pthread_join>(Id, Result);
}

int joinC11Thread(thrd_t Id, int *Result) {
  void *Value = nullptr;
  int Error = joinThread(Id, &Value);
  if (!Error && Result)
    *Result = int(reinterpret_cast<intptr_t>(Value));
  return toC11(Error);
}

int tryToJoin(pthread_t Id, void **Result) {
  if (findThread(Id))
    yield();
  return Real<pthread_tryjoin_np>(Id, Result);
}

int cancelThread(pthread_t Id) {
  if (Participant *Target = findThread(Id); Target && Target != Self) {
    TurnsLock Held;
    Target->Disturbed = true;
  }
  return Real<pthread_cancel>(Id);
}

/// A handler must run in its thread's turn, so that thread raises the signal.
int signalThread(pthread_t Id, int Signal) {
  Participant *Target = findThread(Id);
  if (struct sigaction Action; Target && Target != Self && Signal > 0 &&
                               sigaction(Signal, nullptr, &Action) == 0) {
    TurnsLock Held;
    Target->Disturbed = true;
    bool Queues = Signal >= SIGRTMIN && Target->Signals & bit(Signal - 1);
    if (phase() == Phase::InTurns && !Queues && Action.sa_handler != SIG_DFL &&
        Action.sa_handler != SIG_IGN) {
      Target->Signals |= bit(Signal - 1);
      return 0;
    }
  }
  return Real<pthread_kill>(Id, Signal);
}

/// Only a thread itself can see the signals that are pending for it, so it
/// looks again now and then. Take makes the call without waiting, and returns
/// whether that was enough.
template <class Function>
WaitResult awaitSignal(const sigset_t &Wanted, const Deadline &Until,
                       Function Take) {
  constexpr uint64_t LookEvery = 100 * Millisecond;
  while (!Take()) {
    if (hasPassed(Until))
      return WaitResult::TimedOut;
    Deadline Soon = deadlineAfter(LookEvery);
    WaitResult Result = await(
        {.Reason = "for a signal",
         .Object = &Wanted,
         .IsOver =
             [](const Participant &Waiter) {
               sigset_t Pending = {};
               sigpending(&Pending);
               sigandset(&Pending, &Pending,
                         static_cast<const sigset_t *>(Waiter.Waiting.Object));
               return !sigisemptyset(&Pending);
             },
         .Until = Soon.Virtual < Until.Virtual ? Soon : Until,
         .Ends = EndedBy::Outside,
         .EndsIfDisturbed = true});
    if (Result == WaitResult::Released || phase() != Phase::InTurns)
      return WaitResult::Released;
  }
  return WaitResult::Over;
}

int takeSignal(const sigset_t *Wanted, siginfo_t *Info,
               const timespec *Time = nullptr) {
  if (Time && !isValid(Time))
    return Real<sigtimedwait>(Wanted, Info, Time);
  const Deadline Until = deadlineAfter(Time ? toNanoseconds(*Time) : Never);
  int Signal = -1;
  WaitResult Result = awaitSignal(*Wanted, Until, [&] {
    const timespec Zero = {};
    Signal = Real<sigtimedwait>(Wanted, Info, &Zero);
    return Signal >= 0 || errno != EAGAIN;
  });
  if (Result != WaitResult::Released)
    return Signal >= 0 || Result == WaitResult::Over ? Signal
                                                     : failWith(EAGAIN);
  const timespec Rest = remaining(Until);
  return Real<sigtimedwait>(Wanted, Info, Time ? &Rest : nullptr);
}

int takeSignalNumber(const sigset_t *Wanted, int *Out) {
  KeepErrno Errno;
  int Signal;
  do
    Signal = hasTurn() ? takeSignal(Wanted, nullptr)
                       : Real<sigwaitinfo>(Wanted, nullptr);
  while (Signal < 0 && errno == EINTR);
  if (Signal < 0)
    return errno;
  *Out = Signal;
  return 0;
}

/// Signals are blocked during the wait, so that a handler runs only where the
/// thread can tell that it did.
int suspend(const sigset_t *Mask) {
  sigset_t All, Before, Wanted = {};
  sigfillset(&All);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (sigismember(Mask, Signal) == 0)
      sigaddset(&Wanted, Signal);
  pthread_sigmask(SIG_BLOCK, &All, &Before);
  if (awaitSignal(Wanted, {}, [&] {
        const timespec Zero = {};
        return Real<ppoll>(nullptr, 0, &Zero, Mask) != 0;
      }) == WaitResult::Released)
    Real<sigsuspend>(Mask);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return failWith(EINTR);
}

int waitForHandler() {
  WaitResult Result = await({.Reason = "for a signal",
                             .Ends = EndedBy::Outside,
                             .Interruption = OnSignal::Fail,
                             .Cancellable = true});
  return Result == WaitResult::Released ? Real<pause>() : failWith(EINTR);
}

int giveWay() {
  if (RuntimeDepth)
    return Real<sched_yield>();
  yield();
  return 0;
}

/// The child has one thread, and takes turns again if it starts another.
void afterForkInChild() {
  resetClock();
  Turns Fresh;
  Fresh.OnDeadlock = TheTurns.OnDeadlock;
  Fresh.Obstacle = TheTurns.Obstacle;
  TheTurns = Fresh;
  Self = nullptr;
}

} // namespace

void addThreadHooks(HookList &Hooks) {
  SP_HOOK_ALWAYS(pthread_create, createThread);
  SP_HOOK_ALWAYS(thrd_create, createC11Thread);
  SP_HOOK(pthread_join,
          [](pthread_t Id, void **Result) { return joinThread(Id, Result); });
  SP_HOOK(pthread_timedjoin_np, [](pthread_t Id, void **Result, auto *Time) {
    return joinThread(Id, Result, CLOCK_REALTIME, Time);
  });
  SP_HOOK(pthread_clockjoin_np, joinThread);
  SP_HOOK(pthread_tryjoin_np, tryToJoin);
  SP_HOOK(thrd_join, joinC11Thread);
  SP_HOOK(sched_yield, giveWay);
  SP_HOOK(thrd_yield, [] { giveWay(); });
  SP_HOOK(pthread_cancel, cancelThread);
  SP_HOOK(pthread_kill, signalThread);
  SP_HOOK(sigwait, takeSignalNumber);
  SP_HOOK(sigwaitinfo,
          [](auto *Wanted, auto *Info) { return takeSignal(Wanted, Info); });
  SP_HOOK(sigtimedwait, takeSignal);
  SP_HOOK(sigsuspend, suspend);
  SP_HOOK(pause, waitForHandler);
}

void start(DeadlockHandler OnDeadlock) {
  TheTurns.OnDeadlock = OnDeadlock;
  SP_CHECK(pthread_key_create(&ExitKey, onThreadExit) == 0,
           "no thread-specific key is left for SEEDPOINT_INTERLEAVE");
  pthread_atfork(nullptr, nullptr, afterForkInChild);
  HookList Hooks;
  addClockHooks(Hooks);
  addLockHooks(Hooks);
  addThreadHooks(Hooks);
  addDescriptorHooks(Hooks);
  addPollingHooks(Hooks);
  // Its own waits are unseen, and it is there to watch threads that race.
  TheTurns.Obstacle =
      __tsan_init ? "ThreadSanitizer is in use" : Hooks.install();
}

} // namespace seedpoint::interleave
