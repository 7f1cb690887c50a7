#include "schedule/Guided.h"

#include "base/Bits.h"
#include "base/Random.h"

namespace seedpoint::schedule {
namespace {

using protocol::Kind;

/// Full collections, and minor ones that copy the same survivors again and
/// again, are limited by a budget of objects moved. It starts at
/// FirstAllowance, and grows by one for every SafepointsPerObject safepoints.
constexpr uint64_t FirstAllowance = 1 << 23;
constexpr uint64_t SafepointsPerObject = 32;
constexpr uint64_t FullOverhead = 256;

uint64_t squareRoot(uint64_t Value) {
  uint64_t Root = 0;
  for (uint64_t Bit = uint64_t(1) << 31; Bit; Bit >>= 1)
    if ((Root | Bit) * (Root | Bit) <= Value)
      Root |= Bit;
  return Root;
}

/// A stale pointer to an old object shows only if a full collection falls in
/// its window, and a window that opens once is a context's first visit. But a
/// full collection makes everything old, and without the verifier a missing
/// barrier shows only if what was stored is young. So some seeds make none.
bool keepsYoung(const GuidedMoment &Now) {
  return Now.Seed % (Now.Managed ? 32 : 8) == 7;
}

/// Such a seed promotes only now and then, which leaves both old holders and
/// values that stay young across many safepoints.
Kind youthfulKind(uint64_t Seed, uint64_t Draw) {
  return Draw % (8 << Seed / 8 % 3) ? Kind::Keep : Kind::Promote;
}

/// In the other seeds, the seed decides whether survivors age as usual, become
/// old at once, or mostly stay young.
Kind minorKind(uint64_t Seed, uint64_t Draw, bool Affordable) {
  switch (Seed % 3) {
  case 1:
    return Kind::Minor;
  case 2:
    return Kind::Promote;
  default:
    return Affordable && Draw % 8 ? Kind::Keep : Kind::Minor;
  }
}

} // namespace

uint64_t nextGuidedVisit(uint64_t Visit, uint64_t Draw) {
  if (Visit < CertainVisits)
    return Visit + 1;
  // Visits n+1 to m all decline with probability n(n-1)(n-2)(n-3) over
  // m(m-1)(m-2)(m-3), which is nearly ((n - 1.5) / (m - 1.5))^4. Inverting that
  // at a uniform draw skips them all in one step.
  static_assert(CertainVisits == 4);
  uint64_t FourthRoot = squareRoot(squareRoot(Draw) << 32) + 1; // Of 2^32.
  using Wide = unsigned __int128;
  Wide Twice = (Wide(2 * Visit - 3) << 32) / FourthRoot + 3;
  Wide Next = Twice / 2 + 1;
  return Next >> 62 ? uint64_t(1) << 62 : uint64_t(Next);
}

uint64_t endOfPeriod(uint64_t Seed, uint64_t Safepoint) {
  // Periods grow with the run, so a long one has few more of them.
  // Counting again costs as many collections as all else, so half of the seeds
  // have one period. Both halves have odd seeds, which a sweep makes guided.
  constexpr uint64_t Shortest = 4096;
  if (Seed / 2 % 2 == 0)
    return UINT64_MAX;
  return Safepoint + greatest(Shortest, Safepoint >> (3 + Seed / 4 % 3));
}

Kind guidedKind(const GuidedMoment &Now) {
  uint64_t Draw = splitmix64(drawFor(Now.Seed, Now.Safepoint));
  uint64_t Allowance = FirstAllowance + Now.Safepoint / SafepointsPerObject;
  // Most of the budget is kept for first visits. Past half of it they grow
  // rarer rather than stop, so that other seeds cover other late contexts.
  bool Spare = Now.Spent < Allowance / 32;
  bool Affordable =
      Now.Visit == 1 ? 2 * Now.Spent <= Allowance + Draw % Allowance : Spare;
  if (keepsYoung(Now))
    return Affordable ? youthfulKind(Now.Seed, Draw >> 32) : Kind::Minor;
  uint64_t OneIn = Now.Visit == 1 ? 1 : Now.Visit <= CertainVisits ? 2 : 8;
  if (Affordable && Draw % OneIn == 0)
    return Kind::Full;
  return minorKind(Now.Seed, Draw >> 32, Spare);
}

uint64_t guidedCost(Kind What, uint64_t Moved) {
  if (What == Kind::Full)
    return Moved + FullOverhead;
  return What == Kind::Keep ? Moved : 0;
}

} // namespace seedpoint::schedule
