// What the collector tells the detectors. They only watch: nothing here
// allocates in the heap, moves an object or counts a safepoint.
#ifndef SEEDPOINT_DETECT_DETECT_H
#define SEEDPOINT_DETECT_DETECT_H

#include "detect/Recorder.h"
#include "schedule/Schedule.h"

namespace seedpoint::detect {

/// Call once the heap exists, and again from schedule::OnForkPoint.
void start();

/// Bracket every collection while schedule::counting(), with the world stopped
/// and every allocation buffer sealed. The heap must be whole at both calls.
void beforeCollection(schedule::Kind What, schedule::Cause Why,
                      const Frame &Caller);
void afterCollection();

/// Whether allocated wants calling. Changes only in start().
inline bool recording() { return Recording; }

/// Bytes is the object's size with its headers; Object is its reference.
inline void allocated(uintptr_t Object, size_t Bytes, const sp_type *Type,
                      const Frame &Caller) {
  noteAllocation(Object, Bytes, Type, Caller);
}

} // namespace seedpoint::detect

#endif
