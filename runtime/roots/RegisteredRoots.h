// Ranges and scanners that the program has registered.
#ifndef SEEDPOINT_ROOTS_REGISTEREDROOTS_H
#define SEEDPOINT_ROOTS_REGISTEREDROOTS_H

#include "roots/RootVisitor.h"

#include <seedpoint/gc.h>

namespace seedpoint {

void addRootRange(uintptr_t Slots, size_t Count, unsigned Kind);
void removeRootRange(uintptr_t Slots);
void addScanner(sp_scanner Scan, void *Context);
void removeScanner(sp_scanner Scan, void *Context);

// Callers of the rest hold HeapLock.

void scanRootRanges(RootVisitor &Visitor);
void runScanners(RootVisitor &Visitor);

/// Drops whatever lies in memory that is going away.
void dropRegisteredRoots(uintptr_t Begin, uintptr_t End);

} // namespace seedpoint

#endif
