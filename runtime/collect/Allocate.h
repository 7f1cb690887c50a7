// Allocation, once compiled code has found no room or is not allowed to look.
#ifndef SEEDPOINT_COLLECT_ALLOCATE_H
#define SEEDPOINT_COLLECT_ALLOCATE_H

#include "collect/Collector.h"
#include "collect/Placement.h"
#include "inspect/Detectors.h"

#include <string.h>

namespace seedpoint {

uintptr_t allocateSlowly(const sp_type *Type, size_t Length,
                         const Frame &Caller, Elements Contents);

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

/// Clears all of a cell but its first word. It makes no call, and may clear a
/// little past the cell: blocks have slack for that.
[[gnu::always_inline]] inline void clearCell(uintptr_t Begin, uintptr_t End) {
  uintptr_t Next = Begin + WordBytes;
  do {
    memset(wordAt(Next), 0, BlockSlack);
    Next += BlockSlack;
    // Hides the loop's shape, or it would become a call to memset.
    __asm__("" : "+r"(Next));
  } while (Next < End);
}

/// The object fits the buffer, and the safepoint has been counted.
[[gnu::always_inline]] inline uintptr_t bump(const sp_type *Type, size_t Length,
                                             size_t Bytes) {
  uintptr_t Top = sp_mutator_v1.top, End = Top + Bytes;
  clearCell(Top, End);
  uintptr_t Object = writeHeaders(Top, Type, Length).address();
  // Last, so that the block can be read whatever cuts this short.
  finishInitialising();
  __atomic_store_n(&sp_mutator_v1.top, End, __ATOMIC_RELAXED);
  return Object;
}

/// Under a schedule every allocation is a call, so this serves the usual one
/// with no lock and no further call. Otherwise it counts nothing and returns
/// zero. The type must be one that compiled code could allocate inline.
[[gnu::always_inline]] inline uintptr_t allocateQuietly(const sp_type *Type,
                                                        size_t Length,
                                                        const Frame &Caller,
                                                        bool CacheOnly) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect() || Length >> 24) [[unlikely]]
    return 0;
  size_t Bytes = smallObjectBytes(Type, Length);
  detect::Recorder *Recorder = detect::ThisRecorder;
  if (!fitsBuffer(*Self, Bytes) || isAskedToStop() ||
      (Recorder ? !Recorder->Room : detect::recording()) ||
      (Self->Buffer.Counting && !schedule::dismiss(Caller, Bytes, CacheOnly)))
      [[unlikely]]
    return 0;
  if (Recorder)
    Recorder->add({sp_mutator_v1.top, Bytes, Type, Caller.PC});
  return bump(Type, Length, Bytes);
}

/// A safepoint.
inline uintptr_t allocate(const sp_type *Type, size_t Length,
                          const Frame &Caller,
                          Elements Contents = Elements::Zero) {
  bool IsSmall = Type && Type->abi == SP_ABI_VERSION &&
                 Type->align <= WordBytes &&
                 !((Type->head.size | Type->element.size) >> 24);
  if (Type && Type->abi == SP_ABI_VERSION)
    TheHeap.Ambiguous.noteType(*Type);
  uintptr_t Object =
      IsSmall ? allocateQuietly(Type, Length, Caller, /*CacheOnly=*/false) : 0;
  return Object ? Object : allocateSlowly(Type, Length, Caller, Contents);
}

} // namespace seedpoint

#endif
