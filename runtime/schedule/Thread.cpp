#include "schedule/Thread.h"

#include "os/Memory.h"
#include "os/Signals.h"
#include "results/ResultFile.h"
#include "schedule/Schedule.h"

#include <limits.h>
#include <pthread.h>
#include <sys/single_threaded.h>

namespace seedpoint::schedule {
namespace {

thread_local uint32_t Announced = 0;

uint32_t newNumber() {
  uint32_t Number =
      __atomic_fetch_add(&TheSchedule.NextThreadNumber, 1, __ATOMIC_RELAXED);
  if (counting())
    noticeThreads();
  return Number;
}

void detach(void *Record) {
  auto &Self = *static_cast<Thread *>(Record);
  // Other keys' destructors may reach safepoints, so ask to come after them.
  if (++Self.ExitRounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    pthread_setspecific(TheSchedule.ThreadExitKey, Record);
    return;
  }
  leaveSignalStack(Self.SignalStack);
  Current = nullptr;
  __atomic_store_n(&Self.Taken, false, __ATOMIC_RELEASE);
}

Thread &takeRecord() {
  SP_ASSERT(TheSchedule.Lock.isHeld());
  for (Thread *Free = TheSchedule.Threads; Free; Free = Free->Next)
    if (!__atomic_load_n(&Free->Taken, __ATOMIC_ACQUIRE))
      return *Free;
  auto *New = static_cast<Thread *>(mapPages(sizeof(Thread)));
  SP_CHECK(New, "out of memory for a thread's schedule");
  *New = {};
  New->Next = TheSchedule.Threads;
  __atomic_store_n(&TheSchedule.Threads, New, __ATOMIC_RELEASE);
  return *New;
}

} // namespace

uint32_t takeThreadNumber() { return Announced = newNumber(); }

uint32_t takeAnnouncedNumber() {
  uint32_t Number = Announced ? Announced : newNumber();
  Announced = 0;
  return Number;
}

uint32_t ownThreadNumber() { return Current ? Current->Number : newNumber(); }

bool isThreaded() {
  return !__libc_single_threaded ||
         __atomic_load_n(&TheSchedule.NextThreadNumber, __ATOMIC_RELAXED) > 1;
}

void noticeThreads() {
  if (isThreaded() &&
      !__atomic_exchange_n(&TheSchedule.ThreadsNoticed, true, __ATOMIC_RELAXED))
    TheResults.notify(protocol::Topic::Threaded, 0);
}

void attachThread(uint32_t Number) {
  if (Current || !counting())
    return;
  KeepErrno Errno;
  // A handler's safepoint would try to attach the thread a second time.
  BlockSignals Blocked;
  {
    SpinLock::Scope Hold(TheSchedule.Lock);
    Thread &Self = takeRecord();
    Self.Taken = true;
    Self.ExitRounds = 0;
    Self.Number = Number;
    Self.EarlierSafepoints.add(Self.Safepoints.get());
    Self.EarlierPolls.add(Self.Polls.get());
    Self.Safepoints.set(0);
    Self.Polls.set(0);
    Self.Fingerprint = 0;
    Self.NextSwitch = settings().Interleave ? 0 : UINT64_MAX;
    startPolicy(Self);
    Self.SignalStack = useSignalStack(Self.SignalStack);
    Current = &Self;
  }
  pthread_setspecific(TheSchedule.ThreadExitKey, Current);
}

void attachMainThread() {
  SP_CHECK(pthread_key_create(&TheSchedule.ThreadExitKey, detach) == 0,
           "no thread-specific key is left for the schedule");
  TheSchedule.NextThreadNumber = 1;
  attachThread(0);
}

Thread &attachedThread() {
  SP_ASSERT(counting());
  if (!Current)
    attachThread(newNumber());
  return *Current;
}

void sumThreads(protocol::Counters &Totals) {
  uint64_t Safepoints = 0, Polls = 0;
  for (Thread *Each = __atomic_load_n(&TheSchedule.Threads, __ATOMIC_ACQUIRE);
       Each; Each = Each->Next) {
    Safepoints += Each->EarlierSafepoints.get() + Each->Safepoints.get();
    Polls += Each->EarlierPolls.get() + Each->Polls.get();
  }
  Totals.Safepoints = Safepoints;
  Totals.Polls = Polls;
}

uint64_t totalSafepoints() {
  protocol::Counters Totals = {};
  sumThreads(Totals);
  return Totals.Safepoints;
}

void forgetCode() {
  if (!counting())
    return;
  HoldSchedule Hold(attachedThread());
  for (Thread *Each = TheSchedule.Threads; Each; Each = Each->Next)
    Each->Contexts.expire();
}

} // namespace seedpoint::schedule
