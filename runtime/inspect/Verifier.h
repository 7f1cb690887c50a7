#ifndef SEEDPOINT_INSPECT_VERIFIER_H
#define SEEDPOINT_INSPECT_VERIFIER_H

#include "inspect/HeapHistory.h"

namespace seedpoint::detect {

/// Checks every root and every reachable object, with the world stopped, and
/// stops the program with a report at the first fault. Sound is the last
/// collection at which a check passed. Returns the work done, in objects and
/// slots.
uint64_t verifyHeap(const PastCollection &Now, uint64_t Sound);

} // namespace seedpoint::detect

#endif
