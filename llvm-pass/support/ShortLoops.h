// How poll placement tells the checker that a loop ends soon enough to need no
// poll. The mark names a back edge, since an outer loop may share the latch.
#ifndef SEEDPOINT_SUPPORT_SHORTLOOPS_H
#define SEEDPOINT_SUPPORT_SHORTLOOPS_H

#include "support/LLVM.h"

namespace seedpoint {

inline constexpr uint64_t MaxShortTrips = 256;

void markShort(BasicBlock *Latch, BasicBlock *Header);
bool isMarkedShort(BasicBlock *Latch, BasicBlock *Header);

} // namespace seedpoint

#endif
