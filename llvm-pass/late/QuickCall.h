// An executable's own copy of the start of sp_call. <seedpoint/quick-call.h>
// has the instructions and the reason.
#ifndef SEEDPOINT_LATE_QUICKCALL_H
#define SEEDPOINT_LATE_QUICKCALL_H

#include "support/LLVM.h"

namespace seedpoint {

/// A function to call in place of `Stub`, which is sp_call; or `Stub` itself,
/// if the module is not for an x86-64 executable.
Function *nearestCallStub(Function &Stub);

} // namespace seedpoint

#endif
