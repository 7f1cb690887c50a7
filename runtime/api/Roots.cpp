#include "api/Arguments.h"
#include "threads/AllRoots.h"

using namespace seedpoint;

/// An address in the call to the exported function, for snapshots.
[[gnu::always_inline]] static inline uintptr_t origin() {
  return addressOf(__builtin_return_address(0)) - 1;
}

SP_EXPORT sp_handle sp_handle_new(sp_ref Object) {
  noteHandManaged();
  RuntimeScope Scope(__func__);
  return reinterpret_cast<sp_handle>(
      TheRoots.Handles.add(Ref(addressOf(Object)), origin()));
}

SP_EXPORT sp_ref sp_handle_get(sp_handle Handle) {
  noteHandManaged();
  return HandleTable::get(addressOf(Handle)).words();
}

SP_EXPORT void sp_handle_set(sp_handle Handle, sp_ref Object) {
  noteHandManaged();
  RuntimeScope Scope(__func__);
  TheRoots.Handles.set(addressOf(Handle), Ref(addressOf(Object)));
}

SP_EXPORT void sp_handle_free(sp_handle Handle) {
  RuntimeScope Scope(__func__);
  TheRoots.Handles.remove(addressOf(Handle));
}

SP_EXPORT void sp_root_add(void *Slots, size_t Count) {
  noteHandManaged();
  RuntimeScope Scope(__func__);
  TheRoots.Registered.addRange(addressOf(Slots), Count, SP_SLOT_REF, origin());
}

SP_EXPORT void sp_root_add_values(void *Slots, size_t Count) {
  noteHandManaged();
  RuntimeScope Scope(__func__);
  TheRoots.Registered.addRange(addressOf(Slots), Count, SP_SLOT_VALUE,
                               origin());
}

SP_EXPORT void sp_root_remove(void *Slots) {
  RuntimeScope Scope(__func__);
  TheRoots.Registered.removeRange(addressOf(Slots));
}

SP_EXPORT void sp_scanner_add(sp_scanner Scan, void *Context) {
  noteHandManaged();
  RuntimeScope Scope(__func__);
  TheRoots.Registered.addScanner(Scan, Context);
}

SP_EXPORT void sp_scanner_remove(sp_scanner Scan, void *Context) {
  RuntimeScope Scope(__func__);
  TheRoots.Registered.removeScanner(Scan, Context);
}
