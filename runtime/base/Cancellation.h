#ifndef SEEDPOINT_BASE_CANCELLATION_H
#define SEEDPOINT_BASE_CANCELLATION_H

#include <pthread.h>

namespace seedpoint {

/// Like malloc, no function of the runtime is a cancellation point. So this
/// surrounds whatever reads or writes a file, or calls the program back.
class DeferCancellation {
public:
  DeferCancellation() {
    // glibc acts on a request that is already on its way by the type alone.
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &Type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &State);
  }
  DeferCancellation(const DeferCancellation &) = delete;
  DeferCancellation &operator=(const DeferCancellation &) = delete;
  ~DeferCancellation() {
    pthread_setcancelstate(State, nullptr);
    pthread_setcanceltype(Type, nullptr);
  }

private:
  int State = PTHREAD_CANCEL_ENABLE, Type = PTHREAD_CANCEL_DEFERRED;
};

} // namespace seedpoint

#endif
