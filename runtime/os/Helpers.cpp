#include "os/Helpers.h"

#include "base/Bits.h"
#include "base/Pages.h"
#include "base/Print.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void
__sanitizer_set_death_callback(void (*)());

namespace seedpoint {
namespace {

constexpr size_t StackBytes = 256 << 10;

/// The flags of pthread_create, which sandboxes and emulators expect.
constexpr int ThreadFlags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM |
                            CLONE_SIGHAND | CLONE_THREAD | CLONE_SETTLS |
                            CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

struct Job {
  void (*Work)(void *);
  void *Argument;
};

int runJob(void *Own) {
  static_cast<Job *>(Own)->Work(static_cast<Job *>(Own)->Argument);
  return 0;
}

/// Unlike sigprocmask, this also reaches the C library's own signals.
uint64_t swapSignalMask(uint64_t Mask) {
  uint64_t Before = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, &Before, sizeof Mask);
  return Before;
}

} // namespace

size_t countProcessors() {
  KeepErrno Kept;
  cpu_set_t Allowed;
  // It fails where there are too many for the set.
  return sched_getaffinity(0, sizeof Allowed, &Allowed) == 0
             ? CPU_COUNT(&Allowed)
             : CPU_SETSIZE;
}

void runWithHelpers(size_t Helpers, void (*Work)(void *), void *Argument) {
  KeepErrno Kept;
  // A sanitizer's memcpy keeps state for each thread.
  Helpers = __sanitizer_set_death_callback ? 0 : least(Helpers, MostHelpers);
  auto *Stacks =
      static_cast<char *>(Helpers ? mapPages(Helpers * StackBytes) : nullptr);
  if (!Stacks)
    return Work(Argument);

  // The kernel clears a thread's word when the thread has left its stack.
  pid_t Running[MostHelpers] = {};
  Job Shared = {Work, Argument};
  uint64_t Mask = swapSignalMask(~uint64_t(0));
  for (size_t I = 0; I < Helpers; ++I)
    if (clone(runJob, Stacks + (I + 1) * StackBytes, ThreadFlags, &Shared,
              &Running[I], __builtin_thread_pointer(), &Running[I]) < 0)
      Running[I] = 0;
  swapSignalMask(Mask);

  Work(Argument);
  for (pid_t &Word : Running)
    while (pid_t Id = __atomic_load_n(&Word, __ATOMIC_ACQUIRE))
      syscall(SYS_futex, &Word, FUTEX_WAIT, Id, nullptr);
  unmapPages(Stacks, Helpers * StackBytes);
}

void Backoff::wait() {
  constexpr unsigned Spins = 16384;
  if (++Waits <= Spins)
    return;
  // nanosleep is a cancellation point, which reads the thread's own record.
  timespec Time = {0, 20'000L << least(Waits - Spins, 5)};
  syscall(SYS_nanosleep, &Time, nullptr);
}

} // namespace seedpoint
