// A stack that is kept for a later report.
#ifndef SEEDPOINT_UNWIND_CALLSTACK_H
#define SEEDPOINT_UNWIND_CALLSTACK_H

#include "unwind/Unwind.h"

namespace seedpoint {

/// Calls that are waiting to return, innermost first, ready to symbolise.
struct CallStack {
  static constexpr size_t Capacity = 32;
  size_t Depth;
  uintptr_t Calls[Capacity];

  void capture(Frame Top);
  uint64_t hash(size_t Frames) const;
};

} // namespace seedpoint

#endif
