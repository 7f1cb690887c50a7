// Stack memory that holds references.
#ifndef SEEDPOINT_SUPPORT_LOCALS_H
#define SEEDPOINT_SUPPORT_LOCALS_H

#include "support/Slots.h"

namespace seedpoint {

struct Local {
  /// For a variable-length array, the slots of one element.
  Slots Layout;
  /// Whether code outside the function may write to it.
  bool Shared = false;
};

/// Whether only this function's own accesses reach the local at `Address`.
bool staysPrivate(const Value *Address);

/// Finds an alloca's slots from its type and from how it is accessed.
/// A word that also holds other data is ambiguous. Refuses the function if it
/// cannot tell where they are.
Local analyseLocal(AllocaInst &Alloca);

/// Moves each `byval` parameter that holds references into an alloca, since no
/// frame reports the memory that it arrives in.
void copyByValueParameters(Function &F);

} // namespace seedpoint

#endif
