// How much memory the system will let this process have. Nothing here calls
// malloc or changes errno.
#ifndef SEEDPOINT_OS_MEMORYLIMITS_H
#define SEEDPOINT_OS_MEMORYLIMITS_H

#include <stdint.h>

namespace seedpoint {

/// The least of the machine's memory, the limits of this process's cgroups, and
/// what `ulimit -v` and `ulimit -d` still allow.
uint64_t availableMemory();
/// `ulimit -v` in bytes, or UINT64_MAX.
uint64_t addressLimit();

/// The least memory limit of the cgroups that a file like /proc/self/cgroup
/// lists, and of their ancestors, or UINT64_MAX. Mount is where their folders
/// are.
uint64_t cgroupLimit(const char *Membership, const char *Mount);

} // namespace seedpoint

#endif
