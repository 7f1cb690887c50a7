// Reports what went wrong: to the user, and to a supervisor if there is one.
// All of it is async-signal-safe.
#ifndef SEEDPOINT_RUN_REPORT_H
#define SEEDPOINT_RUN_REPORT_H

#include "os/Signals.h"
#include "schedule/Schedule.h"

namespace seedpoint::schedule {

/// From now on, a fatal signal prints the seed that these settings have.
void watchForCrashes(const Settings &Wanted);

/// Set by a runtime that has detectors, to see each fatal signal first.
inline Diagnosis (*Diagnose)(const Trap &) = nullptr;

/// Addresses are as collectStack gives them.
void setStack(wire::Stack &Out, const uintptr_t *Addresses, size_t Count);
void setStack(wire::Stack &Out, const Trap &Interrupted);

/// Fills in the thread and the safepoint, then prints and publishes. Note, if
/// not null, is one more line for the user. The process must then die.
void report(wire::Finding &Found, const char *Note);

} // namespace seedpoint::schedule

#endif
