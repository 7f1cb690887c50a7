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

/// Holds descriptors for ever. The caller holds the heap's mutex.
class TypeArena {
public:
  /// A deep copy.
  sp_type *copy(const sp_type &Type);

private:
  void *copyBytes(const void *From, size_t Bytes);
  void copyRuns(sp_layout &Layout);

  char *Next = nullptr;
  size_t Room = 0;
};

inline constexpr unsigned NoSlot = ~0U;

/// The kind of slot that the layouts give at an address in Object, or NoSlot.
unsigned slotKindAt(Ref Object, uintptr_t Address);

/// Whether the word at Address is a slot for some tag, or for a trace callback.
bool mayBeSlot(Ref Object, uintptr_t Address);
/// Stops the program, which has put Stored in a word that is no slot.
[[noreturn]] void reportMissingSlot(Ref Holder, uintptr_t Address, Ref Stored);

} // namespace seedpoint

#endif
