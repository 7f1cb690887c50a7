// Reports what went wrong: to the user, and to a supervisor if there is one.
// All of it is async-signal-safe.
#ifndef SEEDPOINT_RUN_REPORT_H
#define SEEDPOINT_RUN_REPORT_H

#include "run/Run.h"

namespace seedpoint::run {

/// From now on, a fatal signal prints the seed.
void watchForCrashes();

/// Addresses are as collectStack gives them.
void setStack(protocol::Stack &Out, const uintptr_t *Addresses, size_t Count);
void setStack(protocol::Stack &Out, const Trap &Interrupted);

/// Fills in the thread and the safepoint, then prints and publishes. Note, if
/// not null, is one more line for the user. The process must then die.
void report(protocol::Finding &Found, const char *Note);

} // namespace seedpoint::run

#endif
