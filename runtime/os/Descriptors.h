// How near the process is to running out of file descriptors. Nothing here
// opens one, or changes errno.
#ifndef SEEDPOINT_OS_DESCRIPTORS_H
#define SEEDPOINT_OS_DESCRIPTORS_H

#include <stdint.h>

namespace seedpoint {

/// What `ulimit -n` is now.
uint64_t descriptorLimit();

/// About how many of the descriptors below End are open. It asks about one in
/// every Stride, with a system call for each.
uint64_t estimateOpenDescriptors(uint64_t End, uint64_t Stride);

} // namespace seedpoint

#endif
