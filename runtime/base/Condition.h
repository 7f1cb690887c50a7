#ifndef SEEDPOINT_BASE_CONDITION_H
#define SEEDPOINT_BASE_CONDITION_H

#include "base/Lock.h"

#include <stdint.h>

namespace seedpoint {

/// A condition variable that, unlike libc's, is not a cancellation point. Both
/// functions are called with its mutex held.
class Condition {
public:
  /// May return early. False if Seconds, when not zero, went by first.
  bool wait(pthread_mutex_t &Held, unsigned Seconds = 0);
  void wakeAll() {
    if (Waiters)
      wakeWaiters();
  }

private:
  void wakeWaiters();

  uint32_t Version = 0;
  uint32_t Waiters = 0;
};

} // namespace seedpoint

#endif
