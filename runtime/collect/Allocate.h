// Allocation, once compiled code has found no room or is not allowed to look.
#ifndef SEEDPOINT_COLLECT_ALLOCATE_H
#define SEEDPOINT_COLLECT_ALLOCATE_H

#include "collect/Collector.h"
#include "detect/Detect.h"

#include <string.h>

namespace seedpoint {

/// Atomic.
inline sp_oom_handler OutOfMemoryHandler = nullptr;

/// Writes the headers of an object that starts at Begin, and gives the object.
inline uintptr_t writeHeaders(uintptr_t Begin, const sp_type *Type,
                              size_t Length) {
  uintptr_t *Word = wordAt(Begin);
  bool IsArray = Type->element.size != 0;
  if (IsArray)
    *Word++ = Length << SP_LENGTH_SHIFT | SP_LENGTH_TAG;
  *Word++ = addressOf(Type) | (IsArray ? SP_HEADER_ARRAY : 0);
  return addressOf(Word);
}

/// Counts the safepoint, unless the schedule's choice is already in Counted.
uintptr_t allocateSlowly(const sp_type *Type, size_t Length,
                         const Frame &Caller, const Kind *Counted);

/// The buffer has room, and the safepoint has been counted. It clears no more
/// than BlockSlack bytes of payload.
[[gnu::always_inline]] inline uintptr_t
bump(const sp_type *Type, size_t Length, const Frame &Caller, size_t Bytes) {
  uintptr_t Top = sp_mutator_v1.top;
  sp_mutator_v1.top = Top + Bytes;
  memset(wordAt(Top + WordBytes), 0, BlockSlack);
  uintptr_t Object = writeHeaders(Top, Type, Length);
  return detect::recording() ? detect::allocated(Object, Bytes, Type, Caller)
                             : Object;
}

/// The buffer has room, but there is more to clear, or more to decide.
uintptr_t allocateInBuffer(const sp_type *Type, size_t Length,
                           const Frame &Caller, size_t Bytes);

/// A safepoint. Under a schedule every allocation comes here, so the usual case
/// is kept short: it takes no lock, and every call is a tail call.
[[gnu::always_inline]] inline uintptr_t
allocate(const sp_type *Type, size_t Length, const Frame &Caller) {
  MutatorThread *Self = ThisThread;
  if (!Self || !Self->mayCollect() || !Type || Type->abi != SP_ABI_VERSION ||
      Type->align > WordBytes ||
      (Type->head.size | Type->element.size | Length) >> 24) [[unlikely]]
    return allocateSlowly(Type, Length, Caller, nullptr);

  size_t Element = Type->element.size;
  size_t Bytes = (Element ? 2 : 1) * WordBytes +
                 alignUp(Type->head.size + Length * Element, WordBytes);
  if (sp_mutator_v1.top + Bytes > Self->Buffer.Limit) [[unlikely]]
    return allocateSlowly(Type, Length, Caller, nullptr);
  if (Bytes > WordBytes + BlockSlack ||
      (Self->Buffer.Counting && !schedule::dismiss(Caller, Bytes)))
    return allocateInBuffer(Type, Length, Caller, Bytes);
  return bump(Type, Length, Caller, Bytes);
}

} // namespace seedpoint

#endif
