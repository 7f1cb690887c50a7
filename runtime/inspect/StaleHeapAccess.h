#ifndef SEEDPOINT_INSPECT_STALEHEAPACCESS_H
#define SEEDPOINT_INSPECT_STALEHEAPACCESS_H

#include "os/Signals.h"

namespace seedpoint::detect {

/// Reports a crash that a stale pointer caused. False for any other.
bool reportStaleHeapAccess(const Trap &Crash);

} // namespace seedpoint::detect

#endif
