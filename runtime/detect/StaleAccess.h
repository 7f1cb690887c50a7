// The report of a use of an object that was moved or freed.
#ifndef SEEDPOINT_DETECT_STALEACCESS_H
#define SEEDPOINT_DETECT_STALEACCESS_H

#include "detect/History.h"
#include "os/Signals.h"

namespace seedpoint::detect {

/// For a fault at an address that was emptied. The process must then die.
void reportStaleAccess(const Trap &Crash, const Past &Known);

} // namespace seedpoint::detect

#endif
