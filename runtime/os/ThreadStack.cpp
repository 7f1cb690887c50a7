#include "os/ThreadStack.h"

#include "base/Bits.h"
#include "base/Print.h"

#include <pthread.h>
#include <sys/resource.h>

extern "C" __attribute__((visibility("default"))) void *__libc_stack_end;

namespace seedpoint {

void findThreadStack(uintptr_t &Low, size_t &Size) {
  KeepErrno Kept;
  uintptr_t High;
  size_t Bytes = 0;
  if (pthread_attr_t Attributes;
      pthread_getattr_np(pthread_self(), &Attributes) == 0) {
    void *Start = nullptr;
    pthread_attr_getstack(&Attributes, &Start, &Bytes);
    pthread_attr_destroy(&Attributes);
    High = reinterpret_cast<uintptr_t>(Start) + Bytes;
  } else {
    // That is the main thread, in a process that cannot read /proc.
    rlimit Limit = {};
    getrlimit(RLIMIT_STACK, &Limit);
    Bytes = Limit.rlim_cur;
    High = reinterpret_cast<uintptr_t>(__libc_stack_end);
  }
  // A stack with no limit is said to reach the next mapping, which may grow.
  Size = least(Bytes, size_t(64) << 30);
  Low = High - Size;
}

} // namespace seedpoint
