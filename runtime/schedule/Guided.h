// The guided policy's choices. Each is a function of the seed, of counts and of
// a draw, so a run replays exactly.
#ifndef SEEDPOINT_SCHEDULE_GUIDED_H
#define SEEDPOINT_SCHEDULE_GUIDED_H

#include "results/Protocol.h"

namespace seedpoint::schedule {

/// A context collects on visit n with probability min(1, CertainVisits / n).
inline constexpr uint64_t CertainVisits = 4;

/// The first visit after this one that collects.
uint64_t nextGuidedVisit(uint64_t Visit, uint64_t Draw);

/// Counting every visit would cost a hot context more than its
/// collections do. So once a context's countdown ends past ExactVisits, only
/// sampled safepoints count for it, each as SampleWeight visits.
inline constexpr uint64_t ExactVisits = 4096, SampleWeight = 512;

/// How far off the next sampled safepoint is: SampleWeight on average, and
/// irregular, so that no loop keeps step with it.
inline uint64_t nextSampleGap(uint64_t Draw) {
  return 1 + Draw % (2 * SampleWeight - 1);
}

/// A run is divided into periods, and a context that sits one out starts its
/// count again. So the later tests of a suite in one process get first visits
/// of their own. This gives the end of the period that starts at a safepoint.
uint64_t endOfPeriod(uint64_t Seed, uint64_t Safepoint);

struct GuidedMoment {
  uint64_t Seed;
  uint64_t Safepoint;
  uint64_t Visit;
  uint64_t Spent; ///< The sum of guidedCost over this thread's collections.
  /// Whether it is Seedpoint's collector, whose barriers the verifier checks.
  bool Managed = true;
};

protocol::Kind guidedKind(const GuidedMoment &Now);

/// What a scheduled collection takes from the budget, in objects.
uint64_t guidedCost(protocol::Kind What, uint64_t Moved);

} // namespace seedpoint::schedule

#endif
