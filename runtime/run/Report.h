// Reports what went wrong: to the user, and to a supervisor if there is one.
// All of it is async-signal-safe.
#ifndef SEEDPOINT_RUN_REPORT_H
#define SEEDPOINT_RUN_REPORT_H

#include "results/Stacks.h"
#include "run/Run.h"

namespace seedpoint::run {

/// From now on, a fatal signal prints the seed.
void watchForCrashes();

using seedpoint::setStack;
void setStack(protocol::Stack &Out, const Trap &Interrupted);

/// Fills in the thread and the safepoint, then prints and publishes. Note, if
/// not null, is one more line for the user. The process must then die.
void report(protocol::Finding &Found, const char *Note);

/// Reports each thread, and ends the process.
void reportDeadlock(const protocol::StuckThread *Threads, size_t Count);

} // namespace seedpoint::run

#endif
