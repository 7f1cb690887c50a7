// The lines that say what a run did: one at its start, and one at its exit.
#ifndef SEEDPOINT_RUN_SUMMARY_H
#define SEEDPOINT_RUN_SUMMARY_H

#include "base/Print.h"

namespace seedpoint::run {

/// Adds "seed=1", or "seed=none".
void addSeed(Text &Out);

/// Prints the start line, and makes this the process that owes a summary.
void announce();

/// Ends the process with no summary.
[[noreturn]] void exitQuietly(int Status);

} // namespace seedpoint::run

#endif
