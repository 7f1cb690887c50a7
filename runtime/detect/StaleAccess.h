// The report of a use of an object that was moved or freed.
#ifndef SEEDPOINT_DETECT_STALEACCESS_H
#define SEEDPOINT_DETECT_STALEACCESS_H

#include "detect/History.h"
#include "os/Signals.h"

namespace seedpoint::detect {

/// For a fault at an address that was emptied. The process must then die.
void reportStaleAccess(const Trap &Crash, const Past &Known);
/// For a fault on poison that was read from the object.
void reportPoisonUsed(const Trap &Crash, const Past &Known);
/// For a call that frees or resizes the object again, or else poison from it.
void reportStaleFree(const CallStack &Call, const Past &Known, bool IsPoison);
/// For a fault beside a live block of Bytes, which Nearest describes.
void reportOverrun(const Trap &Crash, const Past &Nearest, size_t Bytes);

} // namespace seedpoint::detect

#endif
