// The polls and allocations that were compiled, for coverage.
#ifndef SEEDPOINT_ROOTS_SITES_H
#define SEEDPOINT_ROOTS_SITES_H

#include <stdint.h>

namespace seedpoint {

/// Gives the return address of every SP_MAP_SITE record in the code that is
/// registered now. It reads all the maps, so it takes time in their size.
void forEachCompiledSite(void (*Visit)(uintptr_t ReturnAddress, void *Context),
                         void *Context);

} // namespace seedpoint

#endif
