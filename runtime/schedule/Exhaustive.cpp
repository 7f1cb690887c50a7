#include "schedule/Exhaustive.h"

#include "base/Random.h"
#include "results/ResultFile.h"

namespace seedpoint::schedule {

uint64_t ownerOfSafepoint(uint64_t Number, uint64_t Runs) {
  // Stretches start at one safepoint, so that a short program gives each run
  // some, and double with each round up to 64.
  constexpr unsigned LastRound = 6;
  uint64_t Offset = Number - 1;
  unsigned Round = 0;
  for (; Round < LastRound && Offset >= Runs << Round; ++Round)
    Offset -= Runs << Round;
  return (Offset >> Round) % Runs;
}

void noteInCensus(const Thread &Self, uint64_t SiteHash) {
  protocol::Census &Shared = TheResults.census();
  uint64_t Step =
      splitmix64(splitmix64(SiteHash + Self.Number) + Self.Safepoints.get());
  __atomic_fetch_add(&Shared.Safepoints, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Shared.Path, Step, __ATOMIC_RELAXED);
  if (Self.Number)
    __atomic_store_n(&Shared.Threaded, 1, __ATOMIC_RELAXED);
  if (!TheSchedule.CollectorAges)
    __atomic_store_n(&Shared.OwnCollector, 1, __ATOMIC_RELAXED);
}

Kind byShare(Thread &Self) {
  if (settings().Rate.never())
    return Kind::None;
  const uint64_t Number = Self.Safepoints.get(), Runs = settings().ShareCount;
  const uint64_t Ours = settings().ShareIndex - 1;
  const uint64_t Owner = ownerOfSafepoint(Number, Runs);
  if (Owner == Ours) {
    Self.Owed = Number;
    return Kind::Full;
  }
  bool FollowsOurs = Number > 1 && ownerOfSafepoint(Number - 1, Runs) == Ours;
  // No verifier checks another collector's barriers, so there each safepoint
  // gets a minor collection too, in the next run.
  bool IsMinor =
      !TheSchedule.CollectorAges && (FollowsOurs || (Owner + 1) % Runs == Ours);
  if (!IsMinor && !FollowsOurs)
    return Kind::None;
  Self.Owed = 0;
  return IsMinor ? Kind::Minor : Kind::Full;
}

void settleShare(Thread &Self, const Collection &Done) {
  // A safepoint in a signal handler may have been skipped, and a later
  // collection does not stand for it.
  bool IsTheOne =
      Done.Why == Cause::Schedule ||
      (Done.Why == Cause::Pressure && Self.Owed == Self.Safepoints.get());
  if (Self.Owed && IsTheOne && Done.What == Kind::Full)
    __atomic_fetch_add(&TheResults.census().Covered, 1, __ATOMIC_RELAXED);
  Self.Owed = 0;
}

} // namespace seedpoint::schedule
