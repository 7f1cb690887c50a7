// Puts what the verifier found into words.
#ifndef SEEDPOINT_INSPECT_VIOLATION_H
#define SEEDPOINT_INSPECT_VIOLATION_H

#include "inspect/HeapHistory.h"
#include "inspect/StoreWatch.h"
#include "inspect/Verifier.h"

namespace seedpoint::detect {

/// Sound is the last collection at which the heap passed.
[[noreturn]] void reportViolation(const Violation &Bad, const Heap &H,
                                  const HeapHistory &History,
                                  const StoreWatch &Watch,
                                  const PastCollection &Now, uint64_t Sound);

} // namespace seedpoint::detect

#endif
