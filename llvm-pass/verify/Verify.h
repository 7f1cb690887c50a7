// The checker. It judges lowered IR from what that IR says alone.
#ifndef SEEDPOINT_VERIFY_VERIFY_H
#define SEEDPOINT_VERIFY_VERIFY_H

#include "support/LLVM.h"

namespace seedpoint {

/// Refuses each instrumented function that could lose a root or a store, or
/// never stop.
void verifyLowered(Module &M, FunctionAnalysisManager &FAM);

} // namespace seedpoint

#endif
