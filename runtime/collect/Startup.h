#ifndef SEEDPOINT_COLLECT_STARTUP_H
#define SEEDPOINT_COLLECT_STARTUP_H

#include <stdint.h>

namespace seedpoint {

/// Reads the settings, makes the heap and attaches the calling thread. A
/// constructor calls it; so must whatever may run earlier. Later calls are
/// free.
void startRuntime();

/// Attaches the calling thread, under a number from takeThreadNumber, and
/// leaves it Foreign.
void attachNumberedThread(uint32_t Number);

} // namespace seedpoint

#endif
