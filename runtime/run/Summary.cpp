#include "run/Summary.h"

#include "base/Export.h"
#include "run/Results.h"
#include "schedule/Guided.h"
#include "schedule/Random.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint::schedule {
namespace {

/// A child of fork or vfork inherits our memory, but not the summary.
pid_t Owner = 0;
/// The settings that were announced. They differ from Active in a warm-up.
const Settings *Announced = nullptr;

void printSummary(const wire::Counters &Totals, const SiteCounts &Sites,
                  bool HasCompiled) {
  Line Out;
  Out.add("exit: ");
  addSeed(Out, *Announced);
  Out.add(" safepoints=%lu polls=%lu scheduled=%lu pressure=%lu minors=%lu "
          "moved=%lu fingerprint=%016lx explicit=%lu fulls=%lu",
          Totals.Safepoints, Totals.Polls, Totals.Scheduled, Totals.Pressure,
          Totals.Minors, Totals.Moved, Totals.Fingerprint, Totals.Explicit,
          Totals.Fulls);
  if (HasCompiled)
    Out.add(" sites_compiled=%lu", Sites.Known);
  Out.add(" sites_reached=%lu sites_collected=%lu", Sites.Reached,
          Sites.Collected);
}

const char *whyVacuous(const wire::Counters &Totals) {
  if (!counting())
    return "the program never called sp_fork_point";
  if (!Totals.Safepoints)
    return "the program reached no safepoint";
  if (!Totals.Scheduled)
    return "no collection was scheduled";
  return "no scheduled collection moved or freed anything";
}

/// Runs after the program's own destructors, which may still collect.
[[gnu::destructor(101)]] void finish() {
  pid_t Self = Announced ? getpid() : -1;
  if (!__atomic_compare_exchange_n(&Owner, &Self, 0, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED))
    return;
  KeepErrno Errno;
  wire::Result &Result = results();
  bool Scheduled = Announced->Schedule != Policy::None;
  bool Prints = Scheduled || Announced->Stats;

  // A signal handler may exit while its own thread holds the lock.
  bool Locks = !Current || !Current->Busy;
  bool Lists =
      Locks && ListCompiledSites &&
      (isSupervised() ? Result.Wishes & wire::WantCompiledSites : Prints);
  if (Locks)
    SharedLock.lock();
  if (Lists)
    markCompiledSites();
  sumThreads(Result.Totals);
  wire::Counters Totals = Result.Totals;
  SiteCounts Sites = countSites();
  Result.Exited = true;
  if (Locks)
    SharedLock.unlock();

  if (Prints)
    printSummary(Totals, Sites, Lists);
  if (Scheduled && Announced->Pace && !CollectorCountsBytes)
    print("warning: SEEDPOINT_PACE did nothing: the program never called "
          "sp_schedule_allocated");
  if (Scheduled && !Totals.Effective)
    print("warning: this run was vacuous, and shows nothing: %s",
          whyVacuous(Totals));
}

void trace(const Collection &Done, const Thread &Self) {
  static constexpr const char *Causes[] = {"schedule", "pressure", "explicit"};
  Line Out;
  Out.add("gc: kind=%s cause=%s safepoint=%lu moved=%lu",
          Done.What == Kind::Full ? "full" : "minor",
          Causes[unsigned(Done.Why)], Self.Safepoints.get(), Done.Moved);
  if (Done.What == Kind::Promote || Done.What == Kind::Keep)
    Out.add(" survivors=%s", wire::KindNames[unsigned(Done.What)]);
  if (Self.Number)
    Out.add(" thread=%u", Self.Number);
}

} // namespace

void addSeed(Text &Out, const Settings &From) {
  if (From.isSeeded())
    Out.add("seed=%lu", From.Seed);
  else
    Out.add("seed=none");
}

void announce(const Settings &Wanted) {
  Announced = &Wanted;
  Owner = getpid();
  at_quick_exit(finish);
  if (Wanted.Schedule == Policy::None)
    return;
  Line Out;
  Out.add("start: ");
  addSeed(Out, Wanted);
  if (Wanted.isSeeded()) {
    Out.add(" rate=");
    addProbability(Out, Wanted.Rate);
    Out.add(" policy=%s",
            Wanted.Schedule == Policy::Guided ? "guided" : "uniform");
  } else {
    Out.add(" policy=explicit");
  }
  if (Wanted.Pace)
    Out.add(" pace=%lu", Wanted.Pace);
}

void countCollection(Kind What, Cause Why, Site At) {
  Thread &Self = attachedThread();
  Shared Hold(Self);
  wire::Counters &Totals = results().Totals;
  ++(Why == Cause::Schedule   ? Totals.Scheduled
     : Why == Cause::Pressure ? Totals.Pressure
                              : Totals.Explicit);
  ++(What == Kind::Full ? Totals.Fulls : Totals.Minors);
  sumThreads(Totals);

  // Each thread has a chain of its own, and the total is their sum, so it does
  // not depend on the order in which threads collect.
  uint64_t Chain = splitmix64(Self.Fingerprint ^ Self.Safepoints.get());
  Chain = splitmix64(Chain ^ markSite(At, 0)) + unsigned(What);
  Totals.Fingerprint += Chain - Self.Fingerprint;
  Self.Fingerprint = Chain;
}

void countWork(const Collection &Done) {
  Thread &Self = attachedThread();
  if (Active.Trace)
    trace(Done, Self);
  Shared Hold(Self);
  wire::Counters &Totals = results().Totals;
  Totals.Moved += Done.Moved;
  if (Done.Moved > Totals.MostMoved)
    Totals.MostMoved = Done.Moved;
  bool Scheduled = Done.Why == Cause::Schedule;
  bool Effective = Scheduled && (Done.Moved || Done.Freed);
  Totals.Effective += Effective;
  if (Scheduled)
    Self.Spent += guidedCost(Done.What, Done.Moved);
  shareWork(Scheduled, Done.Moved, Effective);
}

void record(const Collection &Done, const Frame &Caller) {
  if (!counting())
    return;
  KeepErrno Errno;
  countCollection(Done.What, Done.Why, {Caller.PC, false});
  countWork(Done);
}

void exitQuietly(int Status) {
  for (;;)
    syscall(SYS_exit_group, Status);
}

} // namespace seedpoint::schedule

// These run no exit handlers, so they are replaced, to print the seed. They are
// weak so that a sanitizer's definitions, or the program's, win.

SP_EXPORT __attribute__((weak)) void _exit(int Status) {
  seedpoint::schedule::finish();
  seedpoint::schedule::exitQuietly(Status);
}

SP_EXPORT __attribute__((weak)) void _Exit(int Status) noexcept {
  seedpoint::schedule::finish();
  seedpoint::schedule::exitQuietly(Status);
}
