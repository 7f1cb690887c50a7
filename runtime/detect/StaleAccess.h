#ifndef SEEDPOINT_DETECT_STALEACCESS_H
#define SEEDPOINT_DETECT_STALEACCESS_H

#include "os/Signals.h"

namespace seedpoint::detect {

/// Reports a crash that a stale pointer caused. False for any other.
bool reportStaleAccess(const Trap &Crash);

} // namespace seedpoint::detect

#endif
