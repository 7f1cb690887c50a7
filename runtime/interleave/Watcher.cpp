// The watcher counts its own looks and the processor time of others, never the
// wall clock. So a loaded machine or a debugger does not make it lose patience.
#include "interleave/Watcher.h"

#include "base/Bits.h"
#include "interleave/Deadlock.h"
#include "interleave/Hooks.h"
#include "os/Threads.h"

namespace seedpoint::interleave {
namespace {

constexpr uint64_t Tick = 10 * Millisecond;
/// How many looks in a row may find the thread with the turn asleep.
constexpr unsigned PatientLooks = 15;
/// How long it may compute with no step while another thread could run.
constexpr uint64_t LongestStep = 500 * Millisecond;
/// Threads that wait for each other are stuck after this many looks. A program
/// may use a plain mutex as a signal, and unlock it on a third thread.
constexpr unsigned CycleLooks = 50;
/// A collection that cannot stop every thread gives way several times first.
constexpr unsigned StalledLooks = 200;

pthread_t WatcherId;
/// Atomic.
uint32_t Summoned;

class Watcher {
public:
  void run() {
    ++RuntimeDepth;
    ProcessTime = realNanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    while (phase() == Phase::InTurns) {
      sleepWhileZero(Summoned, realNanoseconds() + Tick);
      __atomic_store_n(&Summoned, 0, __ATOMIC_SEQ_CST);
      if (__atomic_load_n(&TheTurns.Reports, __ATOMIC_RELAXED))
        continue;
      char Why[160];
      Text Reason(Why);
      look(Reason);
      if (*Why)
        release("%s", Why);
    }
  }

private:
  void look(Text &Reason) {
    TurnsLock Held;
    if (phase() != Phase::InTurns)
      return;
    CycleSeen = hasCycle() ? CycleSeen + 1 : 0;
    const Participant *Holder = TheTurns.Holder;
    if (CycleSeen >= CycleLooks || (!Holder && isDeadlock()) ||
        (countStall() >= StalledLooks && isCollectionStuck()))
      reportDeadlock();
    if (!Holder || TheTurns.Idle)
      lookOutside(Reason);
    // A thread that does not answer its summons is in a signal handler.
    if (Holder && Holder->Record && !Reason.size() &&
        (!Holder->IsWaiting ||
         __atomic_load_n(&Holder->Summoned, __ATOMIC_RELAXED)))
      lookAtHolder(*Holder, Reason);
    if (!Reason.size())
      lookAtTimers(Reason);
  }

  /// For how many looks no thread has taken a step.
  unsigned countStall() {
    uint64_t Steps = 0;
    for (const Participant *Each : TheTurns.Live)
      Steps += Each->Steps;
    StallSeen = Steps == AllSteps ? StallSeen + 1 : 0;
    AllSteps = Steps;
    return StallSeen;
  }

  /// No thread can run, so whatever ends a wait now is not the schedule's
  /// doing.
  void lookOutside(Text &Reason) {
    const bool Stuck =
        !TheTurns.Holder && ++IdleLooks > PatientLooks && !CycleSeen;
    for (const Participant *Each : TheTurns.Live) {
      const Wait &What = Each->Waiting;
      if (What.IsOver && What.IsOver(*Each))
        return Reason.add("thread %u waited %s, and something outside the "
                          "program ended the wait",
                          Each->Number, What.Reason);
    }
    if (Stuck)
      Reason.add("every thread waited for something outside the program");
  }

  void lookAtHolder(const Participant &Holder, Text &Reason) {
    const uint64_t Time = threadNanoseconds(Holder.SystemId);
    const uint64_t Steps =
        Holder.Steps - Holder.Safepoints + Holder.Record->Safepoints.get();
    if (Time == NoSuchThread)
      return Reason.add("thread %u ended unseen", Holder.Number);
    if (TheTurns.Switches != Switches || !LastTime) {
      Switches = TheTurns.Switches;
      LastTime = StepTime = Time;
      AsleepLooks = 0;
      return;
    }
    if (Steps != LastSteps || *Holder.RuntimeDepth)
      StepTime = Time;
    // Asking the kernel takes a descriptor, which the program could notice.
    const bool Quiet = Time - LastTime < Tick / 10;
    AsleepLooks = Quiet && (AsleepLooks < 2 || isAsleep(Holder.SystemId))
                      ? AsleepLooks + 1
                      : 0;
    LastSteps = Steps;
    LastTime = Time;
    const bool Blocked = AsleepLooks >= PatientLooks;
    if (Blocked)
      noteLostTime();
    if ((Blocked || Time - StepTime > LongestStep) && othersMayRun(&Holder))
      Reason.add(Blocked ? "thread %u blocked in a call that is not seen"
                         : "thread %u ran a long time with no safepoint",
                 Holder.Number);
  }

  /// Work that takes few steps hardly moves the virtual clock.
  void lookAtTimers(Text &Reason) {
    const uint64_t Now = realNanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    const uint64_t Used = Now - ProcessTime;
    ProcessTime = Now;
    for (Participant *Each : TheTurns.Live)
      if (const Deadline &Until = Each->Waiting.Until;
          Each->IsWaiting && Until.Virtual != Never && !hasPassed(Until) &&
          (Each->TimeUsed += Used) / 8 > Second / 8 + Until.Length)
        return Reason.add("thread %u waited far longer than it asked to, while "
                          "others worked with few safepoints",
                          Each->Number);
  }

  uint64_t Switches = 0, LastSteps = 0, AllSteps = 0;
  /// The holder's processor time at the last look, and at its last step.
  uint64_t LastTime = 0, StepTime = 0;
  uint64_t ProcessTime = 0;
  unsigned AsleepLooks = 0, IdleLooks = 0, CycleSeen = 0, StallSeen = 0;
};

} // namespace

bool startWatcher() {
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, &Before);
  int Error = Real<pthread_create>(
      &WatcherId, nullptr,
      [](void *) -> void * {
        Watcher().run();
        return nullptr;
      },
      nullptr);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return !Error;
}

void wakeWatcher() { setAndWake(Summoned); }

void joinWatcher() { Real<pthread_join>(WatcherId, nullptr); }

} // namespace seedpoint::interleave
