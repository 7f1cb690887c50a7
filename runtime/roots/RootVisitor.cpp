#include "roots/RootVisitor.h"

namespace seedpoint {

bool RootVisitor::visitLayout(uintptr_t Address, const sp_layout &Layout) {
  bool Again = false;
  for (uint64_t Bits = Layout.refs | Layout.values; Bits; Bits &= Bits - 1) {
    unsigned Word = __builtin_ctzll(Bits);
    Again |= visitSlot(Address + 8 * Word,
                       Layout.values >> Word & 1 ? SP_SLOT_VALUE : SP_SLOT_REF);
  }
  for (uint64_t I = 0; I < Layout.run_count; ++I)
    Again |= visitRun(Address, Layout.runs[I]);
  return Again;
}

} // namespace seedpoint
