// LLVM takes the address of a thread-local for a constant of its function. But
// any call may switch stacks, and return on another thread. So each place where
// the source names a thread-local finds its address anew, if a call came
// between.
#ifndef SEEDPOINT_SUPPORT_THREADADDRESSES_H
#define SEEDPOINT_SUPPORT_THREADADDRESSES_H

#include "support/LLVM.h"

namespace seedpoint {

/// Makes those addresses depend on memory that any unknown call may write.
void hideThreadAddresses(Function &F);

/// Turns them into forms that code generation does not merge either.
/// MakeHelper gives an empty function that takes nothing and returns a pointer.
void lowerThreadAddresses(Function &F,
                          function_ref<Function *(const Twine &)> MakeHelper);

} // namespace seedpoint

#endif
