#include "roots/Handles.h"

namespace seedpoint {

static constexpr unsigned GenerationShift = 48;

HandleTable::Entry &HandleTable::entryOf(uintptr_t Handle,
                                         const char *Function) {
  SP_CHECK(Handle, "%s of a null handle", Function);
  auto &E = *reinterpret_cast<Entry *>(Handle & (bit(GenerationShift) - 1));
  SP_CHECK(E.Generation == Handle >> GenerationShift,
           "%s of a handle that was already freed", Function);
  return E;
}

void HandleTable::assign(Entry &E, Ref Object) {
  E.Object = Object.address();
  if (!E.ListedAsYoung && H.isYoung(Object)) {
    E.ListedAsYoung = true;
    YoungEntries.push(&E);
  }
}

uintptr_t HandleTable::add(Ref Object, uintptr_t Origin) {
  Lock Held(H.Mutex);
  if (FreeEntries.empty()) {
    if (Count % PageEntries == 0)
      Pages.push(static_cast<Entry *>(mapTable(PageEntries * sizeof(Entry))));
    FreeEntries.push(&entryAt(Count++));
    H.RootTableBytes += sizeof(Entry) + sizeof(Entry *);
  }
  Entry &E = *FreeEntries.pop();
  E.HalfOrigin = Origin / 2;
  assign(E, Object);
  return addressOf(&E) | uintptr_t(E.Generation) << GenerationShift;
}

Ref HandleTable::get(uintptr_t Handle) {
  return Ref(entryOf(Handle, "sp_handle_get").Object);
}

void HandleTable::set(uintptr_t Handle, Ref Object) {
  Entry &E = entryOf(Handle, "sp_handle_set");
  Lock Held(H.Mutex);
  assign(E, Object);
}

void HandleTable::remove(uintptr_t Handle) {
  if (!Handle)
    return;
  Entry &E = entryOf(Handle, "sp_handle_free");
  Lock Held(H.Mutex);
  E.Object = 0;
  ++E.Generation;
  FreeEntries.push(&E);
}

void HandleTable::scan(bool YoungOnly, RootVisitor &Visitor) {
  auto Visit = [&](Entry &E) {
    Visitor.Origin = uintptr_t(E.HalfOrigin) * 2;
    return Visitor.visitSlot(addressOf(&E.Object), SP_SLOT_REF);
  };
  if (YoungOnly)
    return YoungEntries.filter(
        [&](Entry *E) { return E->ListedAsYoung = Visit(*E); });
  for (size_t I = 0; I < Count; ++I)
    Visit(entryAt(I));
}

} // namespace seedpoint
