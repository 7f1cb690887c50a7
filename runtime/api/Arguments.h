#ifndef SEEDPOINT_API_ARGUMENTS_H
#define SEEDPOINT_API_ARGUMENTS_H

#include "base/Export.h"
#include "heap/Heap.h"
#include "threads/RuntimeScope.h"
#include "threads/Transitions.h"

#include <seedpoint/gc.h>

namespace seedpoint {

/// The object that an argument points into. Null and other addresses outside
/// the heap come back as they are. The caller holds the heap's mutex.
inline Ref objectArgument(const void *Argument, const char *Function) {
  uintptr_t Address = addressOf(Argument);
  if (!TheHeap.contains(Address))
    return Ref(Address);
  Ref Object = TheHeap.findObject(Address);
  SP_CHECK(Object,
           "%s of a stale pointer: no object is there, so it was moved or "
           "freed while no root held it",
           Function);
  return Object;
}

} // namespace seedpoint

#endif
