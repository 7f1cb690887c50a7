// Keeps signal handlers, and a stack overflow, out of the runtime's own work.
// Either could jump away while a lock is held.
#ifndef SEEDPOINT_THREADS_RUNTIMESCOPE_H
#define SEEDPOINT_THREADS_RUNTIMESCOPE_H

#include "base/RuntimeDepth.h"
#include "os/Signals.h"
#include "threads/Thread.h"

namespace seedpoint {

/// Reads as far down the stack as the runtime may go, so that a stack that is
/// nearly full overflows here, while the program can still recover.
void probeStack();

/// Surrounds short work that takes a lock, in any state of the calling thread.
/// It costs a running thread no system call. Function names the work, should a
/// trace callback or a handler that could not be deferred ask for it.
class RuntimeScope {
public:
  explicit RuntimeScope(const char *Function) : Self(ThisThread) {
    probeStack();
    if (Self && Self->state() == State::Running) [[likely]] {
      Self->become(State::InRuntime);
      ++RuntimeDepth;
    } else {
      beginOutside(Function);
    }
  }
  RuntimeScope(const RuntimeScope &) = delete;
  RuntimeScope &operator=(const RuntimeScope &) = delete;
  ~RuntimeScope() {
    if (!Self) [[unlikely]] {
      BlockSignals::restore(Before);
      return;
    }
    --RuntimeDepth;
    Self->become(State::Running);
    if (Self->DeferredSignals) [[unlikely]]
      releaseSignals();
  }

private:
  void beginOutside(const char *Function);
  void releaseSignals();

  /// Null unless the scope changed the thread's state.
  Thread *Self;
  sigset_t Before;
};

/// Holds the heap's mutex within a RuntimeScope.
class HeapAccess {
public:
  explicit HeapAccess(const char *Function)
      : Scope(Function), Held(TheHeap.Mutex) {}

private:
  RuntimeScope Scope;
  Lock Held;
};

/// Stops the program if the runtime has called back into it. Such a call would
/// wait for ever for a lock.
void checkOutsideRuntime(const char *Function);

} // namespace seedpoint

#endif
