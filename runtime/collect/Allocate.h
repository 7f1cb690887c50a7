// Allocation, once compiled code has found no room or is not allowed to look.
#ifndef SEEDPOINT_COLLECT_ALLOCATE_H
#define SEEDPOINT_COLLECT_ALLOCATE_H

#include "collect/Collector.h"
#include "inspect/Detectors.h"

#include <string.h>

namespace seedpoint {

/// Counts the safepoint, unless the schedule's choice is already in Counted.
uintptr_t allocateSlowly(const sp_type *Type, size_t Length,
                         const Frame &Caller, const Kind *Counted);

void recordAllocation(uintptr_t Object, const Frame &Caller);

/// The size of an object with its headers, if that cannot overflow.
inline size_t smallObjectBytes(const sp_type *Type, size_t Length) {
  size_t Element = Type->element.size;
  return (Element ? 2 : 1) * WordBytes +
         alignUp(Type->head.size + Length * Element, WordBytes);
}

inline bool fitsBuffer(const Thread &Self, size_t Bytes) {
  return Bytes <= SP_INLINE_MAX_BYTES &&
         sp_mutator_v1.top + Bytes <= Self.Buffer.Limit;
}

/// A plain store may publish the object, and on AArch64 another thread could
/// see that before the header and the zeroes.
inline void finishInitialising() { __atomic_thread_fence(__ATOMIC_RELEASE); }

/// The object fits the buffer, and the safepoint has been counted. It makes no
/// call, and may clear a little past the object: blocks have slack for that.
[[gnu::always_inline]] inline uintptr_t bump(const sp_type *Type, size_t Length,
                                             size_t Bytes) {
  uintptr_t Top = sp_mutator_v1.top, End = Top + Bytes, Next = Top + WordBytes;
  do {
    memset(wordAt(Next), 0, BlockSlack);
    Next += BlockSlack;
    // Hides the loop's shape, or it would become a call to memset.
    __asm__("" : "+r"(Next));
  } while (Next < End);
  uintptr_t Object = writeHeaders(Top, Type, Length).address();
  // Last, so that the block can be read whatever cuts this short.
  finishInitialising();
  __atomic_store_n(&sp_mutator_v1.top, End, __ATOMIC_RELAXED);
  return Object;
}

/// A safepoint. Under a schedule any allocation may come here, so the usual
/// case takes no lock.
[[gnu::always_inline]] inline uintptr_t
allocate(const sp_type *Type, size_t Length, const Frame &Caller) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect() || !Type || Type->abi != SP_ABI_VERSION ||
      Type->align > WordBytes ||
      (Type->head.size | Type->element.size | Length) >> 24) [[unlikely]]
    return allocateSlowly(Type, Length, Caller, nullptr);

  size_t Bytes = smallObjectBytes(Type, Length);
  if (!fitsBuffer(*Self, Bytes) || isAskedToStop()) [[unlikely]]
    return allocateSlowly(Type, Length, Caller, nullptr);
  if (Self->Buffer.Counting && !schedule::dismiss(Caller, Bytes)) [[unlikely]]
    if (Kind Scheduled = countSafepoint(Caller, Bytes); Scheduled != Kind::None)
      return allocateSlowly(Type, Length, Caller, &Scheduled);
  uintptr_t Object = bump(Type, Length, Bytes);
  if (detect::recording())
    recordAllocation(Object, Caller);
  return Object;
}

} // namespace seedpoint

#endif
