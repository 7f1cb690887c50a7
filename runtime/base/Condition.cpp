#include "base/Condition.h"

#include "base/Print.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

namespace seedpoint {

bool Condition::wait(pthread_mutex_t &Held, unsigned Seconds) {
  KeepErrno Kept;
  uint32_t Seen = Version;
  timespec Patience{Seconds, 0};
  ++Waiters;
  pthread_mutex_unlock(&Held);
  bool TimedOut = syscall(SYS_futex, &Version, FUTEX_WAIT_PRIVATE, Seen,
                          Seconds ? &Patience : nullptr) != 0 &&
                  errno == ETIMEDOUT;
  pthread_mutex_lock(&Held);
  --Waiters;
  return !TimedOut;
}

void Condition::wakeWaiters() {
  KeepErrno Kept;
  ++Version;
  syscall(SYS_futex, &Version, FUTEX_WAKE_PRIVATE, INT_MAX);
}

} // namespace seedpoint
