// Memory for the runtime's own tables, straight from the kernel. Nothing here
// calls malloc or changes errno.
#ifndef SEEDPOINT_BASE_PAGES_H
#define SEEDPOINT_BASE_PAGES_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

size_t pageSize();

/// Zeroed, writable pages that cost memory only once touched. Null on failure.
void *mapPages(size_t Bytes);
/// The same, for tables that the runtime cannot go on without. Never null.
void *mapTable(size_t Bytes);
/// Resizes what mapPages gave, perhaps moving it. Null on failure.
void *remapPages(void *Start, size_t OldBytes, size_t NewBytes);
void unmapPages(void *Start, size_t Bytes);

/// Holds back untouched memory, which the functions above fall back on. A heap
/// that grows only while this succeeds can still be collected when it is full.
bool holdSpareMemory(size_t Bytes);
/// Gives it up, for a table that is mapped by other means.
void releaseSpareMemory();

} // namespace seedpoint

#endif
