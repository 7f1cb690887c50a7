// One thread's place in the schedule.
#ifndef SEEDPOINT_SCHEDULE_THREAD_H
#define SEEDPOINT_SCHEDULE_THREAD_H

#include "schedule/Contexts.h"
#include "schedule/State.h"
#include "unwind/CallStack.h"

namespace seedpoint::schedule {

/// Written by one thread, and read by whichever prints the summary.
class Counter {
public:
  uint64_t get() const { return __atomic_load_n(&Value, __ATOMIC_RELAXED); }
  void set(uint64_t To) { __atomic_store_n(&Value, To, __ATOMIC_RELAXED); }
  void add(uint64_t Amount) { set(get() + Amount); }

private:
  uint64_t Value = 0;
};

/// Records are reused and never freed, so a signal handler may walk them.
struct Thread {
  Counter Safepoints;
  Counter Polls;
  /// Allocated since the last scheduled collection, for SEEDPOINT_PACE.
  uint64_t Bytes = 0;
  /// The next safepoint at which a policy that goes by numbers looks again.
  uint64_t NextChosen = 0;
  /// The next safepoint at which another thread may be given the turn.
  uint64_t NextSwitch = 0;
  ContextTable Contexts;

  uint32_t Number = 0;
  /// Over this thread's collections so far.
  uint64_t Fingerprint = 0;
  /// What this thread's guided collections have cost so far, in objects.
  uint64_t Spent = 0;
  /// The safepoint at which the guided policy's period ends.
  uint64_t PeriodEnd = 0;
  /// The safepoint of an exhaustive run's share that awaits its collection.
  uint64_t Owed = 0;
  /// What sp_schedule_poll asked for, until sp_schedule_collected.
  protocol::Kind Pending = protocol::Kind::None;
  /// Whether it holds the schedule's lock, or is waiting to.
  bool Busy = false;

  /// The safepoints and polls of threads that had this record before.
  Counter EarlierSafepoints;
  Counter EarlierPolls;
  void *SignalStack = nullptr;
  Thread *Next = nullptr;
  bool Taken = false;
  unsigned ExitRounds = 0;
  /// The stack of the poll that set Pending.
  CallStack PendingAt = {};

  bool isSwitchDue() const { return Safepoints.get() + 1 >= NextSwitch; }

  void count(size_t Allocating) {
    Safepoints.add(1);
    if (Allocating)
      Bytes += Allocating;
    else
      Polls.add(1);
  }
};

/// Null until the thread is attached.
[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local Thread *Current = nullptr;

Thread &attachedThread();

/// Numbers the calling thread 0, and the next one 1.
void attachMainThread();

/// Sets the safepoints and polls, over every thread that there has been.
void sumThreads(protocol::Counters &Totals);
uint64_t totalSafepoints();

/// Holds the schedule's lock. A signal handler that interrupts it sees Busy,
/// and so does not wait for a lock that its own thread has.
class HoldSchedule {
public:
  explicit HoldSchedule(Thread &Self) : Self(Self) {
    SP_ASSERT(&Self == Current && !Self.Busy);
    Self.Busy = true;
    TheSchedule.Lock.lock();
  }
  HoldSchedule(const HoldSchedule &) = delete;
  HoldSchedule &operator=(const HoldSchedule &) = delete;
  ~HoldSchedule() {
    TheSchedule.Lock.unlock();
    Self.Busy = false;
  }

private:
  Thread &Self;
};

/// Sets a thread up for the policy in effect.
void startPolicy(Thread &Self);

/// Counts and decides a safepoint at a site that an interpreter names.
protocol::Kind safepointAt(uint64_t Site, const Frame &Caller);

} // namespace seedpoint::schedule

#endif
