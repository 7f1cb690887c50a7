// What the stack walk needs from a calling convention.
#ifndef SEEDPOINT_SUPPORT_CONVENTIONS_H
#define SEEDPOINT_SUPPORT_CONVENTIONS_H

#include "support/LLVM.h"

namespace seedpoint {

/// Whether a callee is known to preserve the frame and base pointers, by which
/// a stack map locates its caller's roots.
inline bool keepsFrameRegisters(CallingConv::ID Convention) {
  using namespace CallingConv;
  return is_contained(
      {C, Fast, Cold, Tail, Swift, SwiftTail, PreserveMost, PreserveAll},
      Convention);
}

/// Whether some argument may go on the stack. A guaranteed tail call to or
/// from such a function moves the return address, and the unwind tables do not
/// say so.
bool mayUseStackArguments(FunctionType *Signature, AttributeList Attributes,
                          const DataLayout &DL);

/// An upper bound on the words of arguments that a call passes on the stack.
uint64_t stackArgumentWords(const CallBase &Call);

} // namespace seedpoint

#endif
