// The registers that describe a suspended frame.
#ifndef SEEDPOINT_ARCH_FRAME_H
#define SEEDPOINT_ARCH_FRAME_H

#include <stdint.h>

namespace seedpoint {

/// A frame that is waiting for a call to return. Assembly may fill one in: PC
/// is the return address, and SP is as it will be after the return.
struct Frame {
  uintptr_t PC;
  uintptr_t SP;
  uintptr_t FP; ///< rbp or x29, whether or not it holds a frame pointer
  uintptr_t BP; ///< rbx or x19

  /// By the numbers that stack maps use: 0 is SP, 1 is FP and 2 is BP.
  uintptr_t get(unsigned Register) const {
    if (Register == 0)
      return SP;
    return Register == 1 ? FP : BP;
  }
};

} // namespace seedpoint

#endif
