// The heap's settings, which come from the environment or from sp_configure.
#ifndef SEEDPOINT_COLLECT_CONFIGURATION_H
#define SEEDPOINT_COLLECT_CONFIGURATION_H

#include "settings/Settings.h"

namespace seedpoint {

/// Applies the environment's, at start-up.
void configureFromEnvironment();

/// As sp_configure. The caller holds the heap's mutex.
int configure(const char *Name, const char *Value);

/// Where to write a snapshot now that the heap has run out, or null. A program
/// that recovers may run out again and again, so each path is given once.
const char *takeOutOfMemoryPath();

} // namespace seedpoint

#endif
