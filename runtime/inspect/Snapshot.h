#ifndef SEEDPOINT_INSPECT_SNAPSHOT_H
#define SEEDPOINT_INSPECT_SNAPSHOT_H

#include "heap/Heap.h"
#include "roots/RootSet.h"

#include <seedpoint/gc.h>

namespace seedpoint::inspect {

/// Atomic. See sp_namer_set.
inline constinit sp_namer ObjectNamer = nullptr;

/// Writes the heap in V8's format. Call it with the world stopped, just after a
/// collection that has left only live objects. Returns 0, or an errno value.
int writeSnapshot(const Heap &H, RootSet &Roots, int Descriptor);

} // namespace seedpoint::inspect

#endif
