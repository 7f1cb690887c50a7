// New objects read as zero. These clear arrays whose length is not a constant.
#ifndef SEEDPOINT_LATE_CLEARING_H
#define SEEDPOINT_LATE_CLEARING_H

#include "support/LLVM.h"

namespace seedpoint {

/// Clears an array that was just cut from the thread's buffer. It may clear the
/// two words of the header too. The builder is at the end of a block that has
/// no terminator yet, and is left at the end of another.
void clearArray(IRBuilder<> &B, Value *Object, Value *PayloadBytes);

/// If the program copies or fills the first elements of a new array before it
/// can read them, this adds the calls that clear the rest. They run if the
/// length is over MostInline. Returns whether it did, in which case the array
/// must come from sp_alloc_unfilled.
bool clearAfterFilling(CallInst *Allocation, uint64_t HeadSize,
                       uint64_t MostInline);

} // namespace seedpoint

#endif
