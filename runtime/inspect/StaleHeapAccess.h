#ifndef SEEDPOINT_INSPECT_STALEHEAPACCESS_H
#define SEEDPOINT_INSPECT_STALEHEAPACCESS_H

#include "heap/Heap.h"
#include "inspect/HeapHistory.h"
#include "os/Signals.h"

namespace seedpoint::detect {

/// Reports a crash that a stale pointer caused. False for any other.
bool reportStaleHeapAccess(const Trap &Crash, const Heap &H,
                           const HeapHistory &History);

} // namespace seedpoint::detect

#endif
