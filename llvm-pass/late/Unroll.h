// Repeats the body of a small loop that has no count, such as a walk down a
// list, so that one poll serves several trips.
#ifndef SEEDPOINT_LATE_UNROLL_H
#define SEEDPOINT_LATE_UNROLL_H

#include "support/LLVM.h"

namespace seedpoint {

/// Each of `Headers` starts a loop that has been given a poll. Loops that are
/// not worth it are left as they are.
void unrollBetweenPolls(Function &F, ArrayRef<BasicBlock *> Headers);

} // namespace seedpoint

#endif
