#include "run/Summary.h"

#include "base/Export.h"
#include "interleave/Interleave.h"
#include "os/Signals.h"
#include "results/ResultFile.h"
#include "run/Notices.h"
#include "run/Run.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint::run {

using namespace schedule;

namespace {

void printSummary(const protocol::Counters &Totals, const SiteCounts &Sites,
                  bool HasCompiled) {
  Line Out;
  Out.add("exit: ");
  addSeed(Out);
  Out.add(" safepoints=%lu polls=%lu scheduled=%lu pressure=%lu minors=%lu "
          "moved=%lu fingerprint=%016lx explicit=%lu fulls=%lu",
          Totals.Safepoints, Totals.Polls, Totals.Scheduled, Totals.Pressure,
          Totals.Minors, Totals.Moved, Totals.Fingerprint, Totals.Explicit,
          Totals.Fulls);
  if (HasCompiled)
    Out.add(" sites_compiled=%lu", Sites.Known);
  Out.add(" sites_reached=%lu sites_collected=%lu", Sites.Reached,
          Sites.Collected);
  if (TheRun.Wanted.Schedule == Policy::Guided)
    Out.add(" contexts_reached=%lu contexts_collected=%lu", Sites.Contexts,
            Sites.ContextsCollected);
  if (settings().Interleave)
    Out.add(" switches=%lu replay=%s", Totals.Switches,
            interleave::isExact() ? "exact" : "inexact");
}

const char *whyVacuous(const protocol::Counters &Totals) {
  if (!counting())
    return "the program never called sp_fork_point";
  if (!Totals.Safepoints)
    return "the program reached no safepoint";
  if (!Totals.Scheduled)
    return "no collection was scheduled";
  if (!TheSchedule.CollectorAges)
    return "the program never called sp_schedule_collected";
  return "no scheduled collection moved or freed anything";
}

/// Runs after the program's own destructors, which may still collect.
[[gnu::destructor(101)]] void finish() {
  TheResults.shareSafepoints(totalSafepoints());
  pid_t Self = TheRun.OwesSummary ? getpid() : -1;
  if (!__atomic_compare_exchange_n(&TheRun.OwesSummary, &Self, 0, false,
                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return;
  KeepErrno Errno;
  // A handler's safepoint would wait for the locks that are taken here.
  BlockSignals Blocked;
  interleave::HoldOthers Held;
  noticeThreads();
  protocol::Result &Result = TheResults.contents();
  bool Scheduled = TheRun.Wanted.Schedule != Policy::None;
  bool Silent = TheResults.wants(protocol::WantSilence);
  bool Prints = !Silent && (Scheduled || TheRun.Wanted.Stats);

  // A signal handler may exit while its own thread holds the lock.
  bool Locks = !Current || !Current->Busy;
  bool WantsSites = Locks && (TheResults.isSupervised()
                                  ? Result.Wishes & protocol::WantCompiledSites
                                  : Prints);
  if (Locks)
    TheSchedule.Lock.lock();
  bool Lists = false;
  for (Collector *Each = TheRun.Collectors; WantsSites && Each;
       Each = Each->Next)
    Lists |= Each->markCompiledSites(TheSchedule.Sites);
  sumThreads(Result.Totals);
  protocol::Counters Totals = Result.Totals;
  SiteCounts Sites = TheSchedule.Sites.counts();
  Result.Exited = true;
  if (Locks)
    TheSchedule.Lock.unlock();

  if (Prints)
    printSummary(Totals, Sites, Lists);
  if (Scheduled && TheRun.Wanted.Pace && !TheSchedule.CollectorCountsBytes)
    print("warning: SEEDPOINT_PACE did nothing: the program never called "
          "sp_schedule_allocated");
  if (Scheduled && !Silent && !Totals.Effective)
    print("warning: this run was vacuous, and shows nothing: %s",
          whyVacuous(Totals));
}

} // namespace

void addSeed(Text &Out) {
  const Settings &From = TheRun.Wanted;
  if (From.isSeeded())
    Out.add("seed=%lu", From.Seed);
  else
    Out.add("seed=none");
}

void announce() {
  const Settings &Wanted = TheRun.Wanted;
  TheRun.OwesSummary = getpid();
  at_quick_exit(finish);
  if (Wanted.Schedule == Policy::None ||
      TheResults.wants(protocol::WantSilence))
    return;
  Line Out;
  Out.add("start: ");
  addSeed(Out);
  if (Wanted.isSeeded()) {
    Out.add(" rate=");
    addProbability(Out, Wanted.Rate);
  }
  Out.add(" policy=%s", PolicyNames[unsigned(Wanted.Schedule)]);
  if (Wanted.Schedule == Policy::Exhaustive)
    Out.add(" share=%lu/%lu", Wanted.ShareIndex, Wanted.ShareCount);
  if (Wanted.Pace)
    Out.add(" pace=%lu", Wanted.Pace);
  if (Wanted.Interleave)
    Out.add(" interleave=1");
}

void exitQuietly(int Status) {
  for (;;)
    syscall(SYS_exit_group, Status);
}

} // namespace seedpoint::run

// These run no exit handlers, so they are replaced, to print the seed. They are
// weak so that a sanitizer's definitions, or the program's, win.

SP_EXPORT __attribute__((weak)) void _exit(int Status) {
  seedpoint::run::noticeExit(Status);
  seedpoint::run::finish();
  seedpoint::run::exitQuietly(Status);
}

SP_EXPORT __attribute__((weak)) void _Exit(int Status) noexcept {
  seedpoint::run::noticeExit(Status);
  seedpoint::run::finish();
  seedpoint::run::exitQuietly(Status);
}
