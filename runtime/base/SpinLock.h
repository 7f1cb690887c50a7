// A lock for short sections. It calls nothing that a signal handler may not.
#ifndef SEEDPOINT_BASE_SPINLOCK_H
#define SEEDPOINT_BASE_SPINLOCK_H

#include <sched.h>

namespace seedpoint {

class SpinLock {
public:
  void lock() {
    while (__atomic_exchange_n(&Held, true, __ATOMIC_ACQUIRE))
      sched_yield();
  }
  bool isHeld() const { return __atomic_load_n(&Held, __ATOMIC_RELAXED); }
  void unlock() { __atomic_store_n(&Held, false, __ATOMIC_RELEASE); }

  class Scope {
  public:
    explicit Scope(SpinLock &Lock) : Lock(Lock) { Lock.lock(); }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() { Lock.unlock(); }

  private:
    SpinLock &Lock;
  };

private:
  bool Held = false;
};

} // namespace seedpoint

#endif
