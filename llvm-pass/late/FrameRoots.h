// Reports the stack memory that holds references.
#ifndef SEEDPOINT_LATE_FRAMEROOTS_H
#define SEEDPOINT_LATE_FRAMEROOTS_H

#include "support/Records.h"

namespace seedpoint {

class InjectedFault;

/// Gathers every alloca that holds references, but those in `Skip`, into at
/// most two zeroed regions and a chain. So a statepoint has a fixed number of
/// operands for them, however many they are. Returns those operands.
RootList gatherFrameRoots(Function &F,
                          const SmallPtrSetImpl<AllocaInst *> &Skip,
                          InjectedFault &Drop);

} // namespace seedpoint

#endif
