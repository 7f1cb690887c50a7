// The signal handlers that a program installs. Handlers.cpp has the rules.
#ifndef SEEDPOINT_THREADS_HANDLERS_H
#define SEEDPOINT_THREADS_HANDLERS_H

#include "threads/Thread.h"

namespace seedpoint {

/// The sigaction that the program would have called, such as a sanitizer's.
using Sigaction = int (*)(int, const struct sigaction *, struct sigaction *);

/// As sigaction, but the kernel calls the runtime, which calls the handler.
int installHandler(int Signal, const struct sigaction *New,
                   struct sigaction *Old, Sigaction Real);

/// Ends the newest handler that interrupted running code, which was left by a
/// jump.
void abandonHandler(Thread &Self);

/// One run of a handler that keeps its thread from stopping.
class Interruption {
public:
  Interruption() = default;
  /// The one that T is in, if any.
  explicit Interruption(const Thread &T) : Of(&T), Number(current(T)) {}

  bool lasts() const { return Number && current(*Of) == Number; }
  const Thread &thread() const { return *Of; }

private:
  static uint64_t current(const Thread &T) {
    return __atomic_load_n(&T.Interruption, __ATOMIC_RELAXED);
  }

  const Thread *Of = nullptr;
  uint64_t Number = 0;
};

inline void endInterruption(Thread &T) {
  T.Crossings = 0;
  __atomic_store_n(&T.Interruption, 0, __ATOMIC_RELAXED);
}

/// Whether T wants to collect from a handler that interrupted foreign code. The
/// caller holds ThreadLock.
bool wantsTurnInHandler(const Thread &T);

/// The world is stopped.
void sealHandlerBuffers(Thread &T);

} // namespace seedpoint

#endif
