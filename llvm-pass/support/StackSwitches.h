// Code that switches stacks in the middle of a function.
#ifndef SEEDPOINT_SUPPORT_STACKSWITCHES_H
#define SEEDPOINT_SUPPORT_STACKSWITCHES_H

#include "support/LLVM.h"

namespace seedpoint {

/// Whether it is inline assembly, or a register variable, that gives the stack
/// pointer a value from elsewhere.
bool loadsStackPointer(const Instruction &I);

/// Whether the function's assembly is in this module, and does that.
bool isSwitchInAssembly(const Function &F);

} // namespace seedpoint

#endif
