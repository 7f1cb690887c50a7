// Has a thread call a function now and then, while it is inside code that
// cannot be told to. A timer sends it a signal that Linux has no use for.
#ifndef SEEDPOINT_OS_NUDGES_H
#define SEEDPOINT_OS_NUDGES_H

namespace seedpoint {

/// Work runs on the calling thread, first after this Interval. That
/// thread has blocked its signals, and no other is being nudged. Nothing
/// happens if the system has no timer to spare.
void startNudges(void (*Work)(), long IntervalMicroseconds);

/// The child of a fork calls this too, although it inherits no timer.
void stopNudges(bool InChild);

} // namespace seedpoint

#endif
