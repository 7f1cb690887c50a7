// The lines that say what a run did: its start, its collections and its exit.
#ifndef SEEDPOINT_RUN_SUMMARY_H
#define SEEDPOINT_RUN_SUMMARY_H

#include "run/Coverage.h"
#include "schedule/Schedule.h"

namespace seedpoint::schedule {

/// Adds "seed=1", or "seed=none".
void addSeed(Text &Out, const Settings &From);

/// Prints the start line, and makes this the process that owes a summary.
void announce(const Settings &Wanted);

/// The two halves of record(). A foreign collector gives the second later.
void countCollection(Kind What, Cause Why, Site At);
void countWork(const Collection &Done);

/// Ends the process with no summary.
[[noreturn]] void exitQuietly(int Status);

} // namespace seedpoint::schedule

#endif
