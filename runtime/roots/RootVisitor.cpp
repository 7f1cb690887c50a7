#include "roots/RootVisitor.h"

#include "heap/Runs.h"

namespace seedpoint {

bool RootVisitor::visitLayout(uintptr_t Address, const sp_layout &Layout) {
  bool Again = false;
  for (uint64_t Bits = Layout.refs | Layout.values; Bits; Bits &= Bits - 1) {
    unsigned Word = __builtin_ctzll(Bits);
    Again |= visitSlot(Address + 8 * Word,
                       Layout.values >> Word & 1 ? SP_SLOT_VALUE : SP_SLOT_REF);
  }
  forEachRunSlot(Address, runsOf(Layout), [&](Slot Place) {
    Again |= visitSlot(Place.address(), Place.kind());
  });
  return Again;
}

} // namespace seedpoint
