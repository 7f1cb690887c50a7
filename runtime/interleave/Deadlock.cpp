#include "interleave/Deadlock.h"

#include "interleave/Hooks.h"
#include "os/Process.h"
#include "os/Signals.h"

#include <initializer_list>
#include <sys/time.h>

namespace seedpoint::interleave {
namespace {

bool isHandled(int Signal) {
  struct sigaction Action;
  return sigaction(Signal, nullptr, &Action) == 0 &&
         Action.sa_handler != SIG_DFL && Action.sa_handler != SIG_IGN;
}

bool handlesSignalsFromOutside() {
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (!fatalSignalName(Signal) && isHandled(Signal))
      return true;
  return false;
}

/// The handler may jump out of any wait, or exit.
bool expectsAlarm() {
  itimerval Timer = {};
  getitimer(ITIMER_REAL, &Timer);
  return (Timer.it_value.tv_sec || Timer.it_value.tv_usec) &&
         isHandled(SIGALRM);
}

bool outsideMayHelp() {
  bool HandlersCanEnd = false;
  for (const Participant *Each : TheTurns.Live)
    HandlersCanEnd |=
        Each->Waiting.Ends == EndedBy::Handlers && !Each->Waiting.ForCollection;
  // A thread that was not seen to start may yet end a wait.
  return (HandlersCanEnd && handlesSignalsFromOutside()) || expectsAlarm() ||
         liveThreads() != TheTurns.Live.size() + 1 + TheTurns.MainHasLeft;
}

/// Whether only another thread or a handler can let it run.
bool isStuck(const Participant &Thread) {
  return Thread.Waiting.Ends != EndedBy::Outside &&
         Thread.Waiting.Until.Virtual == Never && !canRun(Thread);
}

/// No lock's wait can be cancelled.
bool isJoin(const Wait &What) { return What.Blocker && What.Cancellable; }

const Participant *blockerOf(const Participant *Thread) {
  return Thread && Thread->IsWaiting && Thread->Waiting.Blocker &&
                 Thread->Waiting.Until.Virtual == Never && !canRun(*Thread)
             ? Thread->Waiting.Blocker(*Thread)
             : nullptr;
}

/// The thread with the lowest number in some cycle, or null.
const Participant *findCycle() {
  for (const Participant *First : TheTurns.Live) {
    const Participant *Next = blockerOf(First);
    if (Next == First)
      continue;
    for (size_t Links = TheTurns.Live.size();
         Links && Next && Next->Number > First->Number; --Links)
      Next = blockerOf(Next);
    if (Next == First)
      return First;
  }
  return nullptr;
}

protocol::StuckThread describe(const Participant &Thread) {
  protocol::StuckThread Out = {Thread.Number, {}, {}};
  const Wait &What = Thread.Waiting;
  const Participant *Blocker = What.Blocker ? What.Blocker(Thread) : nullptr;
  Text Reason(Out.Reason);
  Reason.add("%s", What.ForCollection
                       ? "for a collection, until every thread can stop"
                       : What.Reason);
  if (Blocker && isJoin(What))
    Reason.add(" thread %u", Blocker->Number);
  else if (Blocker)
    Reason.add(" that thread %u holds", Blocker->Number);
  stackOf(Thread, Out.Where);
  return Out;
}

} // namespace

bool isDeadlock() {
  for (const Participant *Each : TheTurns.Live)
    if (!isStuck(*Each))
      return false;
  return !outsideMayHelp();
}

bool isCollectionStuck() {
  bool Collects = false, Blocks = false;
  for (const Participant *Each : TheTurns.Live) {
    if (!Each->IsWaiting || !(Each->Waiting.ForCollection || isStuck(*Each)))
      return false;
    (Each->Waiting.ForCollection ? Collects : Blocks) = true;
  }
  return Collects && Blocks && !outsideMayHelp();
}

bool hasCycle() { return findCycle(); }

void reportDeadlock() {
  Vector<const Participant *> Order;
  const auto Add = [&](const Participant *Thread) {
    for (const Participant *Each : Order)
      if (Each == Thread)
        return false;
    Order.push(Thread);
    return true;
  };
  for (const Participant *Each = findCycle(); Each && Add(Each);)
    Each = blockerOf(Each);
  // A thread that joins another, or waits for a collection, is seldom the one
  // at fault.
  for (bool Bystanders : {false, true})
    for (const Participant *Each : TheTurns.Live)
      if (const Wait &What = Each->Waiting;
          Each->IsWaiting && (What.ForCollection || isStuck(*Each)) &&
          (What.ForCollection || isJoin(What)) == Bystanders)
        Add(Each);
  Vector<protocol::StuckThread> Threads;
  for (const Participant *Each : Order)
    Threads.push(describe(*Each));
  TheTurns.OnDeadlock(Threads.begin(), Threads.size());
}

} // namespace seedpoint::interleave
