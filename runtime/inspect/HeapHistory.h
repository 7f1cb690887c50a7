// What happened at each address of the heap, for reports. Emptied memory is
// gone, so this is all that can say which object a stale pointer meant. It is
// bounded, and forgets the oldest events first.
#ifndef SEEDPOINT_INSPECT_HEAPHISTORY_H
#define SEEDPOINT_INSPECT_HEAPHISTORY_H

#include "detect/History.h"
#include "inspect/Recorder.h"
#include "schedule/Schedule.h"

namespace seedpoint::detect {

/// Thorough keeps far more, and a whole stack for every allocation.
void startHistory(bool Thorough);

/// Call with the world stopped, before anything moves.
const PastCollection &noteCollection(schedule::Kind What, const Frame &Caller);
/// How many there have been, the running one included.
uint64_t collectionCount();

/// Async-signal-safe. Address is a byte of an object or of its headers.
Past recall(uintptr_t Address);

} // namespace seedpoint::detect

#endif
