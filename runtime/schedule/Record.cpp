// Counts each collection, for the trace, the summary and the fingerprint.
#include "base/Random.h"
#include "results/ResultFile.h"
#include "schedule/Exhaustive.h"
#include "schedule/Guided.h"
#include "schedule/Schedule.h"

namespace seedpoint::schedule {
namespace {

void trace(const Collection &Done, const Thread &Self) {
  static constexpr const char *Causes[] = {"schedule", "pressure", "explicit"};
  Line Out;
  Out.add("gc: kind=%s cause=%s safepoint=%lu moved=%lu",
          Done.What == Kind::Full ? "full" : "minor",
          Causes[unsigned(Done.Why)], Self.Safepoints.get(), Done.Moved);
  if (Done.What == Kind::Promote || Done.What == Kind::Keep)
    Out.add(" survivors=%s", protocol::KindNames[unsigned(Done.What)]);
  if (Self.Number)
    Out.add(" thread=%u", Self.Number);
}

} // namespace

void countCollection(Kind What, Cause Why, SafepointSite At) {
  SP_ASSERT(What != Kind::None);
  Thread &Self = attachedThread();
  HoldSchedule Hold(Self);
  protocol::Counters &Totals = TheResults.contents().Totals;
  ++(Why == Cause::Schedule   ? Totals.Scheduled
     : Why == Cause::Pressure ? Totals.Pressure
                              : Totals.Explicit);
  ++(What == Kind::Full ? Totals.Fulls : Totals.Minors);
  sumThreads(Totals);
  TheResults.shareSafepoints(Totals.Safepoints);

  // Each thread has a chain of its own, and the total is their sum, so it does
  // not depend on the order in which threads collect.
  uint64_t Chain = splitmix64(Self.Fingerprint ^ Self.Safepoints.get());
  Chain = splitmix64(Chain ^ TheSchedule.Sites.mark(At, 0)) + unsigned(What);
  Totals.Fingerprint += Chain - Self.Fingerprint;
  Self.Fingerprint = Chain;
}

void countWork(const Collection &Done) {
  Thread &Self = attachedThread();
  if (settings().Trace && !TheResults.wants(protocol::WantSilence))
    trace(Done, Self);
  HoldSchedule Hold(Self);
  protocol::Counters &Totals = TheResults.contents().Totals;
  TheResults.contents().ManagedHeap = TheSchedule.CollectorAges;
  Totals.Moved += Done.Moved;
  if (Done.Moved > Totals.MostMoved)
    Totals.MostMoved = Done.Moved;
  bool Scheduled = Done.Why == Cause::Schedule;
  bool Effective = Scheduled && (Done.Moved || Done.Freed);
  Totals.Effective += Effective;
  if (Scheduled)
    Self.Spent += guidedCost(Done.What, Done.Moved);
  settleShare(Self, Done);
  TheResults.shareWork(Scheduled, Done.Moved, Effective);
}

void record(const Collection &Done, const Frame &Caller) {
  if (!counting())
    return;
  KeepErrno Errno;
  countCollection(Done.What, Done.Why, {Caller.PC, false});
  countWork(Done);
}

} // namespace seedpoint::schedule
