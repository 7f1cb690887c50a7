// The exhaustive policy: N runs share out each thread's safepoints.
//
// A share is made of stretches of consecutive safepoints, and depends only on
// their numbers. So it needs no count beforehand, and holds for every thread
// and process of a run. A run also collects just after each of its stretches.
// Every gap between two safepoints then lies between two collections of one
// run, where the verifier sees each store that was made in it.
#ifndef SEEDPOINT_SCHEDULE_EXHAUSTIVE_H
#define SEEDPOINT_SCHEDULE_EXHAUSTIVE_H

#include "schedule/Schedule.h"

namespace seedpoint::schedule {

/// Which of so many runs, counting from 0, a safepoint belongs to.
uint64_t ownerOfSafepoint(uint64_t Number, uint64_t Runs);

/// Adds the thread's latest safepoint to the run's census.
void noteInCensus(const Thread &Self, uint64_t SiteHash);

/// Decides the thread's latest safepoint.
Kind byShare(Thread &Self);

/// Counts a safepoint as covered, once the collection that it is owed is over.
void settleShare(Thread &Self, const Collection &Done);

} // namespace seedpoint::schedule

#endif
