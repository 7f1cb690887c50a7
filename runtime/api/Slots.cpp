// What compiled code reports when a reference may be in a place with no slot.
#include "api/Arguments.h"
#include "os/Relocations.h"

using namespace seedpoint;

namespace {

/// Headers that have passed a check, each mixed with the check's address. One
/// that meets several types would otherwise take the lock each time.
constexpr size_t PassedCount = 251;
uintptr_t LatelyPassed[PassedCount];

void checkCast(Ref Object) {
  const sp_type &Type = *typeOf(Object);
  SP_CHECK(hasSlots(Type) || Type.head.size || !lengthOf(Object),
           "a '%s' was allocated for a type that holds references, but it has "
           "no slot, so the collector would lose them. Allocate the object "
           "with a type that shows the references",
           nameOf(&Type));
}

} // namespace

/// See late/SlotChecks.cpp. Word, of that Kind, has just been written through
/// Base. If it is null, Base was allocated by the size of a type with slots.
/// The caller skips this while *Passed is zero or the word before Base.
SP_EXPORT void sp_check_slot(const void *Base, uintptr_t *Word, unsigned Kind,
                             uintptr_t *Passed) {
  Ref Start(addressOf(Base));
  // The caller cannot read the header of an object that starts a page.
  if (!TheHeap.stateOf(Start) || Start.address() % BlockBytes < WordBytes ||
      !(headerOf(Start) & SP_HEADER_ARRAY))
    return;
  uintptr_t Key = headerOf(Start) ^ addressOf(Passed) << 20;
  uintptr_t &Known = LatelyPassed[Key % PassedCount];
  if (__atomic_load_n(&Known, __ATOMIC_RELAXED) == Key)
    return;
  HeapAccess Held("a store to the heap");
  Ref Holder = TheHeap.findObject(Start.address());
  if (!Holder)
    return;
  if (!Word) {
    if (Holder == Start)
      checkCast(Holder);
  } else if (uintptr_t Address = addressOf(Word);
             Address - Holder.address() < payloadBytes(Holder) &&
             !mayBeSlot(Holder, Address)) {
    if (Ref Stored = TheHeap.findObject(Slot(Word, Kind).target(TheHeap.Tags)))
      reportMissingSlot(Holder, Address, Stored);
    return;
  }
  // A check that is given a pointer into an object follows no allocator.
  __atomic_store_n(Passed, Holder == Start ? headerOf(Holder) : 0,
                   __ATOMIC_RELAXED);
  __atomic_store_n(&Known, Key, __ATOMIC_RELAXED);
}

/// See early/LateTags.cpp.
SP_EXPORT void sp_note_untagged() { TheHeap.Ambiguous.distrustTags(); }

/// A file's constructor calls this if the file keeps references in memory that
/// only another file could register. A static program cannot be asked.
SP_EXPORT void sp_expect_roots(const char *Where) {
  static constexpr const char *Asking[] = {"sp_expect_roots"};
  static constexpr const char *Registering[] = {
      "sp_root_add",    "sp_root_add_values", "sp_scanner_add", "sp_trace_ref",
      "sp_trace_value", "sp_anchor",          "sp_pin"};
  SP_CHECK(!isAnyImported(Asking) || isAnyImported(Registering),
           "%s: reference is kept in unregistered memory: the collector does "
           "not scan memory from malloc, and no file of this program registers "
           "any. Use a managed array (SP_NEW_ARRAY), register the slots "
           "(sp_root_add, sp_scanner_add), or compile that file with "
           "-fplugin-arg-seedpoint-quiet",
           Where);
}
