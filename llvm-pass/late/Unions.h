// The late phase's steps for unions.
#ifndef SEEDPOINT_LATE_UNIONS_H
#define SEEDPOINT_LATE_UNIONS_H

#include "support/LLVM.h"

namespace seedpoint {

/// Moves the exact layouts of locals from opaque calls onto their allocas.
void attachExactLayouts(Function &F);
/// The sp_layout of one element of such a local, or null for any other.
Constant *exactLayoutOf(const AllocaInst &Local);

/// Tells the runtime whether these functions' frames, or the objects that they
/// allocate, may have ambiguous words. It looks for those only once it is told.
void announceAmbiguousWords(Module &M, ArrayRef<Function *> Functions);

/// Visits each value that may carry a union's word across a call.
void forEachCarrierAcross(Function &F,
                          function_ref<void(CallBase *, Value *)> Visit);

} // namespace seedpoint

#endif
