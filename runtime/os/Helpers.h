// Threads that share one piece of work with their caller, and end with it.
//
// The C library does not know of them. Starting one of its threads takes locks
// that a stopped thread may hold, and slows malloc and stdio for ever after.
// And as none outlives the work, a fork or an exit never meets one.
#ifndef SEEDPOINT_OS_HELPERS_H
#define SEEDPOINT_OS_HELPERS_H

#include <stddef.h>

namespace seedpoint {

inline constexpr size_t MostHelpers = 7;

/// The processors that the calling thread may run on.
size_t countProcessors();

/// Calls Work on this thread, and on up to so many helpers, and waits for all.
/// The system may refuse any of them, so one call must be able to do it all.
///
/// A helper gets no signals, and shares the caller's thread-local variables. So
/// Work must use none, nor read errno, nor call the program.
void runWithHelpers(size_t Helpers, void (*Work)(void *), void *Argument);

template <class Function> void runWithHelpers(size_t Helpers, Function Work) {
  runWithHelpers(
      Helpers, [](void *Own) { (*static_cast<Function *>(Own))(); }, &Work);
}

/// Waits a little for another of those threads, and longer each time.
class Backoff {
public:
  void wait();

private:
  unsigned Waits = 0;
};

} // namespace seedpoint

#endif
