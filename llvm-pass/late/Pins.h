// The words that a call's record lists as pins: if one points into an object,
// that object stays alive and in place during the call.
#ifndef SEEDPOINT_LATE_PINS_H
#define SEEDPOINT_LATE_PINS_H

#include "support/LLVM.h"

namespace seedpoint {

class Runtime;

struct CallPins {
  SmallSetVector<Value *, 2> Words;
  /// Any word of these may be a pin.
  SmallSetVector<AllocaInst *, 1> Locals;
  /// The same for the memory between each pair of addresses.
  SmallVector<std::pair<Value *, Value *>, 0> Ranges;
};
using PinsByCall = MapVector<CallBase *, CallPins>;

//--- Borrows.cpp -------------------------------------------------------------

/// Whether a plain pointer may lead to memory that the function was given.
bool isCallersMemory(Value *Pointer);

/// Makes a cast of each call to sp_borrow.
void lowerBorrows(Function &F);

/// Pins each borrowed address wherever it is live. The function's callees must
/// have had this step.
void pinBorrowedAddresses(Function &F, const TargetLibraryInfo &Library,
                          PinsByCall &Pins);

//--- SlotChecks.cpp ----------------------------------------------------------

/// Makes the program stop if it takes bytes for an object that has slots.
void checkSlotsOfNewObjects(Function &F);

//--- StoredAddresses.cpp -----------------------------------------------------

/// Makes the function anchor each object whose plain address it puts in the
/// heap.
void anchorStoredAddresses(Function &F, Runtime &RT);

//--- Variadics.cpp -----------------------------------------------------------

/// A native function has no records, so this gives it an instrumented one
/// through which to pass references by `...`.
void forwardVariadicCalls(Function &F, const TargetLibraryInfo &Library);

/// Pins what the function passes through `...`, and what hand-managed code
/// passes to it that way.
void pinVariadicArguments(Function &F, const TargetLibraryInfo &Library,
                          bool ModuleUsesHeap, PinsByCall &Pins);

} // namespace seedpoint

#endif
