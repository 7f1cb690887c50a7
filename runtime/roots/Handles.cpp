// A handle is a slot's address, with the slot's generation in the top 16 bits.
// Freeing advances the generation, so a freed handle is caught even after its
// slot has a new owner. Slots never move or go away, so reading takes no lock.
#include "roots/Handles.h"

#include "heap/Heap.h"

namespace seedpoint {
namespace {

struct Slot {
  uintptr_t Reference;
  uint16_t Generation;
  bool ListedAsYoung;
};

constexpr size_t PageSlots = 4096;
constexpr unsigned GenerationShift = 48;

Vector<Slot *> Pages, FreeSlots, YoungSlots;
size_t SlotCount = 0;

Slot &slotOf(uintptr_t Handle, const char *Function) {
  SP_CHECK(Handle, "%s of a null handle", Function);
  auto &S = *reinterpret_cast<Slot *>(Handle & (bit(GenerationShift) - 1));
  SP_CHECK(S.Generation == Handle >> GenerationShift,
           "%s of a handle that was already freed", Function);
  return S;
}

void assign(Slot &S, uintptr_t Reference) {
  S.Reference = Reference;
  if (!S.ListedAsYoung && isYoung(Reference)) {
    S.ListedAsYoung = true;
    YoungSlots.push(&S);
  }
}

Slot &slotAt(size_t Index) {
  return Pages[Index / PageSlots][Index % PageSlots];
}

} // namespace

uintptr_t newHandle(uintptr_t Reference) {
  Lock Held(HeapLock);
  if (FreeSlots.empty() && SlotCount % PageSlots == 0)
    Pages.push(static_cast<Slot *>(mapTable(PageSlots * sizeof(Slot))));
  Slot &S = FreeSlots.empty() ? slotAt(SlotCount++) : *FreeSlots.pop();
  assign(S, Reference);
  return addressOf(&S) | uintptr_t(S.Generation) << GenerationShift;
}

uintptr_t getHandle(uintptr_t Handle) {
  return slotOf(Handle, "sp_handle_get").Reference;
}

void setHandle(uintptr_t Handle, uintptr_t Reference) {
  Slot &S = slotOf(Handle, "sp_handle_set");
  Lock Held(HeapLock);
  assign(S, Reference);
}

void freeHandle(uintptr_t Handle) {
  if (!Handle)
    return;
  Slot &S = slotOf(Handle, "sp_handle_free");
  Lock Held(HeapLock);
  S.Reference = 0;
  ++S.Generation;
  FreeSlots.push(&S);
}

void scanHandles(bool YoungOnly, RootVisitor &Visitor) {
  auto Visit = [&](Slot &S) {
    return S.Reference && Visitor.Visit(Visitor, &S.Reference, SP_SLOT_REF);
  };
  if (YoungOnly)
    return YoungSlots.filter(
        [&](Slot *S) { return S->ListedAsYoung = Visit(*S); });
  for (size_t I = 0; I < SlotCount; ++I)
    Visit(slotAt(I));
}

} // namespace seedpoint
