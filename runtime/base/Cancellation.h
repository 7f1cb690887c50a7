#ifndef SEEDPOINT_BASE_CANCELLATION_H
#define SEEDPOINT_BASE_CANCELLATION_H

#include <pthread.h>

namespace seedpoint {

/// Like malloc, no function of the runtime is a cancellation point. So this
/// surrounds whatever reads or writes a file, or calls the program back.
class DeferCancellation {
public:
  DeferCancellation() {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Before);
  }
  DeferCancellation(const DeferCancellation &) = delete;
  DeferCancellation &operator=(const DeferCancellation &) = delete;
  ~DeferCancellation() { pthread_setcancelstate(Before, nullptr); }

private:
  int Before = PTHREAD_CANCEL_ENABLE;
};

} // namespace seedpoint

#endif
