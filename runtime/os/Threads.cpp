#include "os/Threads.h"

#include "base/Pages.h"
#include "base/Print.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

namespace seedpoint {
namespace {

/// The calls are made directly, since libc's are cancellation points.
long readAt(const char *Path, void *Buffer, size_t Bytes, uint64_t Offset) {
  long File = syscall(SYS_openat, AT_FDCWD, Path, O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return -1;
  long Got = syscall(SYS_pread64, File, Buffer, Bytes, Offset);
  syscall(SYS_close, File);
  return Got;
}

} // namespace

uint64_t threadNanoseconds(pid_t Thread) {
  KeepErrno Errno;
  // This is pthread_getcpuclockid's clock, for a thread that may have gone.
  constexpr unsigned OfOneThread = 4, ByScheduler = 2;
  auto Clock = clockid_t(~unsigned(Thread) << 3 | OfOneThread | ByScheduler);
  timespec Time;
  return clock_gettime(Clock, &Time) == 0
             ? Time.tv_sec * uint64_t(1'000'000'000) + Time.tv_nsec
             : NoSuchThread;
}

bool isAsleep(pid_t Thread) {
  KeepErrno Errno;
  char Path[64], Status[128] = {};
  Text(Path).add("/proc/self/task/%d/stat", Thread);
  readAt(Path, Status, sizeof Status - 1, 0);
  // The state follows the thread's name, which may hold anything.
  const char *NameEnd = strrchr(Status, ')');
  return !NameEnd || !NameEnd[1] || NameEnd[2] == 'S' || NameEnd[2] == 'Z';
}

bool isInSharedMemory(const void *Address) {
  KeepErrno Errno;
  constexpr uint64_t FileOrShared = uint64_t(1) << 61;
  uint64_t Entry = FileOrShared;
  readAt("/proc/self/pagemap", &Entry, sizeof Entry,
         reinterpret_cast<uintptr_t>(Address) / pageSize() * sizeof Entry);
  return Entry & FileOrShared;
}

} // namespace seedpoint
