// Descriptors: checking and copying them, and the runtime's own two.
#ifndef SEEDPOINT_HEAP_TYPES_H
#define SEEDPOINT_HEAP_TYPES_H

#include "heap/Object.h"

namespace seedpoint {

/// Each has a trace callback that goes to sp_tracer::Weak.
extern const sp_type WeakType, EphemeronType;
inline constexpr size_t KeyWord = 0, ValueWord = 1;

/// Stops the program, naming the fault, unless the descriptor is well formed.
void checkType(const sp_type *Type);

/// A deep copy that lives for ever. The caller holds HeapLock.
sp_type *copyType(const sp_type &Type);

inline constexpr unsigned NoSlot = 2;

/// The kind of slot that the layouts give at an address in Object, or NoSlot.
unsigned slotKindAt(uintptr_t Object, uintptr_t Address);

} // namespace seedpoint

#endif
