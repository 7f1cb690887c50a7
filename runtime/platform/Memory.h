// Address space and pages. Nothing here changes errno.
#ifndef SEEDPOINT_PLATFORM_MEMORY_H
#define SEEDPOINT_PLATFORM_MEMORY_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

size_t pageSize();

/// Zeroed, writable pages that cost memory only once touched. Null on failure.
void *mapPages(size_t Bytes);
/// Resizes what mapPages gave, perhaps moving it. Null on failure.
void *remapPages(void *Start, size_t OldBytes, size_t NewBytes);
void unmapPages(void *Start, size_t Bytes);

/// Inaccessible address space at a multiple of Alignment. Zero on failure.
uintptr_t reserveAddresses(size_t Bytes, size_t Alignment);
/// Makes reserved addresses writable. False if the system refuses.
bool openPages(uintptr_t Start, size_t Bytes);
/// Makes pages inaccessible again, and frees them and their page tables.
bool closePages(uintptr_t Start, size_t Bytes);
/// Returns pages to the system. They stay writable, and read as zero.
void discardPages(uintptr_t Start, size_t Bytes);
void preferHugePages(uintptr_t Start, size_t Bytes);

/// The least of the machine's memory and the limits of this process's cgroups.
uint64_t availableMemory();

} // namespace seedpoint

#endif
