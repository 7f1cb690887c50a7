// Puts what the verifier found into words.
#ifndef SEEDPOINT_INSPECT_VIOLATION_H
#define SEEDPOINT_INSPECT_VIOLATION_H

#include "inspect/HeapHistory.h"
#include "roots/RootVisitor.h"

namespace seedpoint::detect {

struct Violation {
  protocol::Fault What;
  /// One of these two holds the slot.
  const RootVisitor *Root = nullptr;
  uintptr_t Holder = 0;
  uintptr_t Slot;
  uintptr_t Target;
  /// The object that Target is in, or zero.
  uintptr_t Object;
};

/// Sound is the last collection at which the heap passed.
[[noreturn]] void reportViolation(const Violation &Bad,
                                  const PastCollection &Now, uint64_t Sound);

} // namespace seedpoint::detect

#endif
