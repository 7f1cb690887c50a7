// What the collector tells the detectors, here and in Recorder.h. But for
// HiddenWords they only watch: nothing here allocates in the heap, moves an
// object or counts a safepoint.
#ifndef SEEDPOINT_INSPECT_DETECTORS_H
#define SEEDPOINT_INSPECT_DETECTORS_H

#include "inspect/Recorder.h"
#include "run/Run.h"

namespace seedpoint::detect {

/// Call once the heap exists, and again at a fork point.
void start();

/// Reports a fatal signal if a stale pointer caused it. Async-signal-safe.
run::Diagnosis diagnose(const Trap &Signal);

/// Bracket every collection while schedule::counting(), with the world stopped
/// and every allocation buffer sealed. The heap must be whole at both calls.
void beforeCollection(schedule::Kind What, schedule::Cause Why,
                      const Frame &Caller);
void afterCollection();

/// Call with the world stopped, before descriptors are unloaded. Replace gives
/// one that will last, for each type that the history mentions.
void replaceTypes(const sp_type *(*Replace)(const sp_type *, void *Context),
                  void *Context);

} // namespace seedpoint::detect

#endif
