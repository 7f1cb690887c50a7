// Safepoints for the functions that may collect, and neither poll nor allocate.
#ifndef SEEDPOINT_API_SAFEPOINTS_H
#define SEEDPOINT_API_SAFEPOINTS_H

#include "run/Run.h"

extern "C" void seedpointPoll(const seedpoint::Frame &Caller);

namespace seedpoint {

/// Makes the call of an exported function a safepoint, if they are counted.
[[gnu::always_inline]] inline void countAsSafepoint() {
  if (schedule::counting())
    seedpointPoll(run::callerFrame());
}

} // namespace seedpoint

#endif
