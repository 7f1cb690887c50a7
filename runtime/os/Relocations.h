#ifndef SEEDPOINT_OS_RELOCATIONS_H
#define SEEDPOINT_OS_RELOCATIONS_H

#include "base/AddressMap.h"

#include <link.h>
#include <span>
#include <stdint.h>

namespace seedpoint {

/// An image's first segment of this type, or the one that holds an address.
const ElfW(Phdr) * findSegment(const dl_phdr_info &Image, uint32_t Type,
                               uintptr_t Holding = 0);

/// Change words of a loaded image, even if they are read-only. False if the
/// system refuses.
bool overwrite(const dl_phdr_info &Image, uintptr_t Address, const void *Value,
               size_t Size);
bool overwriteInImage(uintptr_t Address, uintptr_t Value);

/// Makes dlclose leave the image that holds Address where it is.
void keepLoaded(const void *Address);

/// Makes the image that holds Address reach a thread-local at Offset from the
/// thread pointer, whichever definition the loader bound it to. False if the
/// image has no relocation for that symbol.
bool rebindThreadLocal(uintptr_t Address, const char *Symbol, intptr_t Offset);

/// Gives that image a new address wherever the loader gave it one of the keys.
/// False if the system refuses, or there is no such place.
bool rebindFunctions(uintptr_t Address, const AddressMap<uintptr_t> &Changes);

/// Whether some loaded image takes one of these symbols from another.
bool isAnyImported(std::span<const char *const> Symbols);

} // namespace seedpoint

#endif
