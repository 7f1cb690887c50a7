#include "threads/RuntimeScope.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint {

[[gnu::noinline]] __attribute__((no_sanitize("address", "thread"))) void
probeStack() {
  // A stack's guard is a page at least, so these steps cannot pass over it.
  // Reading does no harm to what lies below a small stack that has no guard.
  constexpr size_t Step = 3000;
  char Below[2 * Step];
  __asm__ volatile("" : : "r"(Below) : "memory");
  const volatile char *Bytes = Below;
  (void)Bytes[Step];
  (void)Bytes[0];
}

void checkOutsideRuntime(const char *Function) {
  State Now = ThisThread ? ThisThread->state() : State::Detached;
  SP_CHECK(Now != State::InRuntime && Now != State::Collecting &&
               Now != State::Parked,
           "%s inside the collector: a trace callback, a scanner or a signal "
           "handler that bypassed sigaction must not call it",
           Function);
}

void RuntimeScope::beginOutside(const char *Function) {
  checkOutsideRuntime(Function);
  Self = nullptr;
  BlockSignals::block(Before);
}

void RuntimeScope::releaseSignals() {
  KeepErrno Kept;
  sigset_t Deferred;
  sigemptyset(&Deferred);
  uint64_t Signals =
      __atomic_exchange_n(&Self->DeferredSignals, 0, __ATOMIC_RELAXED);
  forEachBit(Signals, [&](size_t Index) {
    int Signal = int(Index) + 1;
    sigaddset(&Deferred, Signal);
    SP_CHECK(syscall(SYS_rt_tgsigqueueinfo, getpid(), Self->SystemId, Signal,
                     &Self->DeferredInfo[Index]) == 0,
             "cannot put off signal %d: too many signals are queued", Signal);
  });
  pthread_sigmask(SIG_UNBLOCK, &Deferred, nullptr);
}

} // namespace seedpoint
