// What the kernel knows of this process's other threads. All keep errno.
#ifndef SEEDPOINT_OS_THREADS_H
#define SEEDPOINT_OS_THREADS_H

#include <stdint.h>
#include <sys/types.h>

namespace seedpoint {

inline constexpr uint64_t NoSuchThread = UINT64_MAX;

/// The processor time that a thread has used, or NoSuchThread.
uint64_t threadNanoseconds(pid_t Thread);

/// Whether it waits for an event, rather than for a processor, a disk or a
/// debugger. True if the system will not say.
bool isAsleep(pid_t Thread);

/// Whether another process may have the same memory. True if the system will
/// not say.
bool isInSharedMemory(const void *Address);

} // namespace seedpoint

#endif
