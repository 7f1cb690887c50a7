// Finds the pointer that a derived pointer was computed from.
#ifndef SEEDPOINT_LATE_BASEPOINTERS_H
#define SEEDPOINT_LATE_BASEPOINTERS_H

#include "support/LLVM.h"

namespace seedpoint {

/// Maps each of `Values` that is derived to its base, which has the same type,
/// dominates it and is not itself derived. Adds the phis and selects needed.
///
/// The optimiser may leave a derived pointer far outside its object. A base is
/// inside its object or just past it, so the runtime can find that object.
MapVector<Value *, Value *> findBases(Function &F, ArrayRef<Value *> Values);

} // namespace seedpoint

#endif
