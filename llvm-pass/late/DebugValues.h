// Keeps a debugger from showing an object's old address.
#ifndef SEEDPOINT_LATE_DEBUGVALUES_H
#define SEEDPOINT_LATE_DEBUGVALUES_H

#include "late/LiveRoots.h"

namespace seedpoint {

/// Whether the function was compiled to keep its variables, as by clang's -Og.
/// It does not depend on -g, which must not change the code.
bool keepsVariables(const Function &F);

/// A debugger stops at a function's first instruction that has a line, or else
/// at the first that has no location at all. Neither may be in the test at its
/// entry, which comes before the parameters are in place and may run twice.
/// `Body` is the first instruction after that test.
void hideEntryTest(Function &F, Instruction *Body);

/// Makes each variable that holds a managed value follow that value's home, or
/// else have no location from the point where the object may move. Call it once
/// the homes exist, and before the calls become statepoints.
void followMovesInDebugInfo(Function &F, const LiveRoots &Live,
                            const DenseMap<Value *, AllocaInst *> &HomeOf);

} // namespace seedpoint

#endif
