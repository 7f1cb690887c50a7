// Tells foreign code from code that knows of the heap, by its address. All of
// it is async-signal-safe, but for the changes.
#ifndef SEEDPOINT_THREADS_CALLEES_H
#define SEEDPOINT_THREADS_CALLEES_H

#include "arch/Offsets.h"

#include <stdint.h>

namespace seedpoint {

enum class CalleeKind { Unknown, Foreign, Managed };

/// Each entry is a foreign function's address, or the complement of another's.
/// One in a hand-managed file has InNativeFile added instead, which keeps its
/// calls off the stub's quick path.
inline constexpr uintptr_t InNativeFile = uintptr_t(1) << 62;
inline uintptr_t CalleeCache[1 << SP_CALLEE_CACHE_BITS];

inline uintptr_t &calleeCacheEntry(uintptr_t Target) {
  return CalleeCache[uint32_t(Target * SP_CALLEE_CACHE_MULTIPLIER) >>
                     (32 - SP_CALLEE_CACHE_BITS)];
}

inline CalleeKind cachedCalleeKind(uintptr_t Target) {
  uintptr_t Entry =
      __atomic_load_n(&calleeCacheEntry(Target), __ATOMIC_RELAXED);
  if (Entry == Target)
    return CalleeKind::Foreign;
  return Entry == ~Target || Entry == Target + InNativeFile
             ? CalleeKind::Managed
             : CalleeKind::Unknown;
}

/// Whether the plugin marked this function, or what it jumps to.
bool isCompiledByPlugin(uintptr_t Target);
bool isInNativeCode(uintptr_t Target);
/// Whether a hand-managed file was ever loaded.
inline bool HasNativeFiles = false;
inline bool hasNativeFiles() {
  return __atomic_load_n(&HasNativeFiles, __ATOMIC_RELAXED);
}

/// A function is Managed if the plugin marked it or what it jumps to, or if it
/// lies in a range that addNativeCode was given. The answer is cached.
CalleeKind findCalleeKind(uintptr_t Target);

// Callers of the rest hold the code registry's mutex.

/// Says that the code in [Begin, End) is hand-managed.
void addNativeCode(uintptr_t Begin, uintptr_t End, const void *Owner);
bool hasNativeCode(const void *Owner);
void removeNativeCode(const void *Owner);

/// Call when code comes or goes, since other code may have had its addresses.
void forgetCallees();

} // namespace seedpoint

#endif
