#include "interleave/Turns.h"

#include "base/Bits.h"
#include "interleave/Hooks.h"
#include "interleave/Order.h"
#include "interleave/Watcher.h"
#include "results/ResultFile.h"

#include <unistd.h>

namespace seedpoint::interleave {
namespace {

/// A limit that is never reached, but that makes every handler end a sleep.
constexpr uint64_t FarFuture = Never / 2;

void setPhase(Phase To) {
  __atomic_store(&TheTurns.Mode, &To, __ATOMIC_RELEASE);
}

/// Adds the safepoints that took the quick path. The schedule's record passes
/// to another thread as this one exits.
void addSafepoints(Participant &Me) {
  if (schedule::Current != Me.Record)
    return;
  uint64_t New = Me.Record->Safepoints.get() - Me.Safepoints;
  // An offer counts its safepoint before the schedule does.
  if (int64_t(New) <= 0)
    return;
  Me.Safepoints += New;
  Me.Steps += New;
  advanceClock(New * SafepointNanoseconds);
}

Point takeCallStep(Participant &Me, const void *Object) {
  addSafepoints(Me);
  if (RuntimeDepth)
    return {};
  advanceClock(CallNanoseconds);
  return {.Step = ++Me.Steps, .Object = Object};
}

void setNextSwitch(Participant &Me, uint64_t Safepoint) {
  if (schedule::Current == Me.Record)
    Me.Record->NextSwitch = Safepoint;
}

/// Sends the next safepoint that matters to offerTurn.
void arm(Participant &Me) {
  setNextSwitch(Me, Me.Safepoints + stepsUntilDue(Me));
}

/// The clock moves on to the first deadline, and that thread sleeps until then.
Participant *findSleeper() {
  Participant *First = nullptr;
  for (Participant *Each : TheTurns.Live)
    if (Each->Waiting.Until.Virtual <
        (First ? First->Waiting.Until.Virtual : Never))
      First = Each;
  if (First) {
    advanceClockTo(First->Waiting.Until.Virtual);
    TheTurns.Idle = true;
  }
  return First;
}

void handTo(const Participant &Me, Participant *Next) {
  TheTurns.Holder = Next;
  if (!Next)
    return wakeWatcher();
  if (Next != &Me)
    countSwitch(Me, *Next);
}

/// An ending thread still frees memory and its stack, so the next one waits for
/// it. A debugger may keep it from vanishing.
void awaitDeparture() {
  pid_t Gone = __atomic_exchange_n(&TheTurns.Departing, 0, __ATOMIC_RELAXED);
  uint32_t Zero = 0;
  for (uint64_t Pause = 10'000;
       Gone && Pause < Second / 4 && tgkill(getpid(), Gone, 0) == 0;
       Pause += Pause / 2)
    sleepWhileZero(Zero, realNanoseconds() + Pause);
}

/// Returns whether a handler interrupted the wait.
bool raiseSignals(uint64_t Signals, OnSignal Interruption) {
  bool Interrupted = false;
  forEachBit(Signals, [&](size_t Index) {
    int Signal = int(Index) + 1;
    sigset_t Blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &Blocked);
    struct sigaction Action;
    sigaction(Signal, nullptr, &Action);
    Interrupted |=
        !sigismember(&Blocked, Signal) &&
        (Interruption == OnSignal::Fail ||
         (Interruption != OnSignal::Resume && !(Action.sa_flags & SA_RESTART)));
    Real<pthread_kill>(pthread_self(), Signal);
  });
  return Interrupted;
}

/// Returns with the turn, or once the threads are released. False if a signal
/// from outside ended the wait.
bool sleepUntilTurn(Participant &Me) {
  const Wait &What = Me.Waiting;
  const bool Restarts = What.Interruption == OnSignal::FailUnlessRestart;
  bool Quiet = sleepWhileZero(Me.Summoned, Restarts ? Never : FarFuture);
  __atomic_store_n(&Me.Summoned, 0, __ATOMIC_SEQ_CST);
  if (Quiet && phase() == Phase::InTurns) {
    awaitDeparture();
    // A wait never ends sooner than it would have with the real clock.
    if (!Me.Disturbed && hasPassed(What.Until) && !isOver(Me))
      Quiet = sleepWhileZero(Me.Summoned, What.Until.Real);
  }
  if (!Quiet)
    release("a signal came to thread %u from outside", Me.Number);
  return Quiet || What.Interruption == OnSignal::Resume;
}

/// Waits until the turn comes back. False if the thread must wait again.
bool resume(Participant &Me, WaitResult &Result) {
  // A handler's own waits replace this one.
  const Wait What = Me.Waiting;
  bool Interrupted = !sleepUntilTurn(Me), Disturbed, Over, Released;
  uint64_t Signals;
  {
    TurnsLock Held;
    Released = phase() != Phase::InTurns;
    Over = Released ? Me.Woken : isOver(Me);
    Disturbed = Me.Disturbed;
    Signals = Me.Signals;
    Me.Signals = 0;
    Me.IsWaiting = Me.Disturbed = Me.Woken = TheTurns.Idle = false;
    if (!Released) {
      beginSlice(Me);
      arm(Me);
    }
  }
  Interrupted |= raiseSignals(Signals, What.Interruption);
  if (Disturbed && What.Cancellable && !Over)
    pthread_testcancel();
  Released |= phase() != Phase::InTurns;
  Interrupted |= Disturbed && What.EndsIfDisturbed;
  Result = Over          ? WaitResult::Over
           : Interrupted ? WaitResult::Interrupted
           : Released    ? WaitResult::Released
                         : WaitResult::TimedOut;
  return Result != WaitResult::TimedOut ||
         (!Disturbed && hasPassed(What.Until));
}

/// Me.Waiting says what it waits for, and Here.Blocked whether it has to.
[[gnu::noinline]] WaitResult passTurn(Participant &Me, Point Here) {
  KeepErrno Errno;
  const Wait What = Me.Waiting;
  const uint64_t Ticket = ++TheTurns.Tickets;
  for (WaitResult Result;; Here = {.Blocked = true}) {
    Participant *Next;
    {
      TurnsLock Held;
      if (phase() != Phase::InTurns)
        return WaitResult::Released;
      Me.Waiting = What;
      Me.CalledFrom = CalledFrom;
      captureFrame(Me.Top);
      Next = chooseNext(Me, Here);
      if (!Next && !Here.Blocked) {
        arm(Me);
        return WaitResult::Over;
      }
      Me.IsWaiting = true;
      Me.Ticket = Ticket;
      Me.TimeUsed = 0;
      // A safepoint in a signal handler must notice that it has no turn.
      setNextSwitch(Me, 0);
      if (!Next)
        Next = canRun(Me) ? &Me : findSleeper();
      handTo(Me, Next);
    }
    if (Next)
      setAndWake(Next->Summoned);
    if (resume(Me, Result))
      return Result;
  }
}

WaitResult reach(Participant &Me, const Point &Here) {
  if (Here.Blocked || Here.Yields || wantsSwitch(Me, Here))
    return passTurn(Me, Here);
  arm(Me);
  return WaitResult::Over;
}

void releaseAll() {
  const bool HadTurns = phase() == Phase::InTurns;
  stopClock();
  setPhase(Phase::Released);
  if (!HadTurns)
    return;
  for (Participant *Each : TheTurns.Live)
    setAndWake(Each->Summoned);
  wakeWatcher();
}

/// The calling thread is running without the turn.
void releaseForStray() {
  if (Self)
    release("a signal came to thread %u from outside", Self->Number);
  else
    release("%s", TheTurns.Obstacle
                      ? TheTurns.Obstacle
                      : "a thread was started before the run, or unseen");
}

} // namespace

bool hasTurn() {
  if (phase() != Phase::InTurns)
    return false;
  if (Self && !Self->IsWaiting)
    return true;
  if (!RuntimeDepth)
    releaseForStray();
  return false;
}

void catchUp() { addSafepoints(*Self); }

WaitResult await(const Wait &What) {
  if (What.Cancellable)
    pthread_testcancel();
  if (!hasTurn())
    return WaitResult::Released;
  Participant &Me = *Self;
  Me.Waiting = What;
  Me.Waiting.ForCollection = RuntimeDepth;
  // No order is left to choose, so the call can wait for the outside itself.
  if (What.Ends == EndedBy::Outside && What.Until.Virtual == Never) {
    TurnsLock Held;
    if (!othersMayRun(&Me))
      return WaitResult::Released;
  }
  Point Here = takeCallStep(Me, What.Object);
  Here.Blocked = !isOver(Me);
  return reach(Me, Here);
}

void yield() {
  if (RuntimeDepth || !hasTurn())
    return;
  Self->Waiting = ForTurn;
  Point Here = takeCallStep(*Self, nullptr);
  Here.Yields = true;
  reach(*Self, Here);
}

void takeStep() {
  if (RuntimeDepth || !hasTurn())
    return;
  Self->Waiting = ForTurn;
  reach(*Self, takeCallStep(*Self, nullptr));
}

void offerTurn(const Frame &Caller) {
  schedule::Thread &Record = schedule::attachedThread();
  if (phase() == Phase::InTurns ? !Self || Self->IsWaiting
                                : gettid() != getpid()) {
    releaseForStray();
  } else if (phase() == Phase::InTurns && Self->Record == &Record) {
    Participant &Me = *Self;
    addSafepoints(Me);
    CalledFrom = Caller.PC;
    ++Me.Safepoints;
    advanceClock(SafepointNanoseconds);
    Me.Waiting = ForTurn;
    if (reach(Me, {.Step = ++Me.Steps}) == WaitResult::Over)
      return;
  }
  Record.NextSwitch = Never;
}

static void adopt(Participant &New) {
  Self = &New;
  New.SystemId = gettid();
  New.RuntimeDepth = &RuntimeDepth;
}

void beginTurns() {
  schedule::Thread &Record = schedule::attachedThread();
  Participant &Me = newParticipant(Record.Number);
  adopt(Me);
  TurnsLock Held;
  Me.Id = pthread_self();
  Me.Record = &Record;
  Me.Steps = Me.Safepoints = Record.Safepoints.get();
  Me.IsWaiting = false;
  TheTurns.Holder = &Me;
  startClock();
  beginSlice(Me);
  arm(Me);
  setPhase(Phase::InTurns);
}

void enterTurns(Participant &New) {
  KeepErrno Errno;
  adopt(New);
  // Which record it takes, and so what memory is mapped, must not be a race.
  sleepWhileZero(New.Summoned);
  awaitDeparture();
  schedule::attachThread(New.Number);
  New.Record = schedule::Current;
  WaitResult Result;
  resume(New, Result);
}

void leaveTurns() {
  Participant *Next = nullptr;
  bool Last = false;
  {
    TurnsLock Held;
    if (phase() == Phase::InTurns) {
      Participant &Me = *Self;
      Me.Waiting = {};
      Me.Top = {};
      // A thread that joins this one can now run.
      Me.Id = 0;
      Next = chooseNext(Me, {.Step = ++Me.Steps, .Blocked = true});
      freeParticipant(Me);
      // The main thread stays as a zombie.
      if (Me.SystemId == getpid())
        TheTurns.MainHasLeft = true;
      else
        TheTurns.Departing = Me.SystemId;
      Last = TheTurns.Live.empty();
      if (Last)
        releaseAll();
      else
        handTo(Me, Next = Next ? Next : findSleeper());
    }
    // Whatever it still asks of the C library is passed on.
    Self = nullptr;
    ++RuntimeDepth;
  }
  if (Next)
    setAndWake(Next->Summoned);
  // The last thread to end runs the program's exit handlers.
  if (Last) {
    joinWatcher();
    --RuntimeDepth;
  }
}

void release(const char *Format, ...) {
  KeepErrno Errno;
  TurnsLock Held;
  if (phase() == Phase::Released)
    return;
  char Storage[200];
  Text Why(Storage);
  va_list Arguments;
  va_start(Arguments, Format);
  Why.addList(Format, Arguments);
  va_end(Arguments);
  // This comes first, since a woken thread may end the process at once.
  TheTurns.Inexact = true;
  TheResults.notify(protocol::Topic::Inexact, 0, {Storage, Why.size()});
  if (!TheResults.wants(protocol::WantSilence))
    print("warning: the replay of this run is not exact: %s; its threads now "
          "run freely",
          Storage);
  releaseAll();
}

bool isExact() { return !TheTurns.Inexact; }

} // namespace seedpoint::interleave
