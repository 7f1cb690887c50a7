#ifndef SEEDPOINT_BASE_LOCK_H
#define SEEDPOINT_BASE_LOCK_H

#include <pthread.h>

namespace seedpoint {

/// Holds a mutex for a scope.
class Lock {
public:
  explicit Lock(pthread_mutex_t &Mutex) : Mutex(Mutex) {
    pthread_mutex_lock(&Mutex);
  }
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ~Lock() { pthread_mutex_unlock(&Mutex); }

private:
  pthread_mutex_t &Mutex;
};

} // namespace seedpoint

#endif
