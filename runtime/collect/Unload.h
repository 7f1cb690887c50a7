#ifndef SEEDPOINT_COLLECT_UNLOAD_H
#define SEEDPOINT_COLLECT_UNLOAD_H

#include <stdint.h>

namespace seedpoint {

/// Call with no lock held, just before [Begin, End) is unmapped. Objects whose
/// descriptors lie there get copies; finalizers, scanners and registered roots
/// there are dropped. It stops the world, so it is a point that may collect.
void retireImageData(uintptr_t Begin, uintptr_t End);

} // namespace seedpoint

#endif
