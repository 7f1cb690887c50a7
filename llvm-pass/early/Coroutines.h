#ifndef SEEDPOINT_EARLY_COROUTINES_H
#define SEEDPOINT_EARLY_COROUTINES_H

#include "support/LLVM.h"

namespace seedpoint {

/// Refuses a part of a coroutine that came already split, with references.
void checkNotSplit(Function &F);

/// Splits each coroutine into ordinary functions, and makes its frame a root if
/// that holds references. The other early steps come first.
void splitCoroutines(Module &M, FunctionAnalysisManager &FAM);

/// Lowers what is left of llvm.coro, if no pipeline of LLVM's has done so.
void finishCoroutines(Module &M, FunctionAnalysisManager &FAM);

} // namespace seedpoint

#endif
