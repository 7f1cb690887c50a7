#ifndef SEEDPOINT_API_ARGUMENTS_H
#define SEEDPOINT_API_ARGUMENTS_H

#include "base/Export.h"
#include "heap/Heap.h"
#include "threads/RuntimeScope.h"
#include "threads/Transitions.h"

#include <seedpoint/gc.h>

namespace seedpoint {

/// The object that an argument points into. Null and other addresses outside
/// the heap come back as they are. The caller holds HeapLock.
inline uintptr_t objectArgument(const void *Argument, const char *Function) {
  uintptr_t Address = addressOf(Argument);
  if (!inHeap(Address))
    return Address;
  uintptr_t Object = findObject(Address);
  SP_CHECK(Object,
           "%s of a stale pointer: no object is there, so it was moved or "
           "freed while no root held it",
           Function);
  return Object;
}

} // namespace seedpoint

#endif
