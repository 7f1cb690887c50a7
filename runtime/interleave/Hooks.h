// The C library's functions that are replaced while threads are interleaved.
#ifndef SEEDPOINT_INTERLEAVE_HOOKS_H
#define SEEDPOINT_INTERLEAVE_HOOKS_H

#include "interleave/Turns.h"
#include "os/LibcHooks.h"

#include <threads.h>
#include <unistd.h>

namespace seedpoint::interleave {

/// The library's own definition of a function that has been replaced.
template <auto Function> inline constinit decltype(Function) Real = nullptr;

/// What callers reach in place of Function.
template <auto Function, bool Always, class Hook, class Result,
          class... Arguments>
Result replacement(Arguments... Given) {
  if (!Always && !hasTurn())
    return Real<Function>(Given...);
  CalledFrom = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  return Hook()(Given...);
}

class HookList {
public:
  HookList() = default;
  HookList(const HookList &) = delete;
  HookList &operator=(const HookList &) = delete;
  ~HookList() { Hooks.release(); }

  template <auto Function, class Code> void add(const char *Name, Code *With) {
    Hooks.push({Name, reinterpret_cast<void *>(With),
                static_cast<void *>(&Real<Function>)});
  }
  /// The last argument only gives the function's type.
  template <auto Function, bool Always, class Hook, class Result,
            class... Arguments>
  void add(const char *Name, Hook, Result (*)(Arguments...)) {
    add<Function>(Name,
                  replacement<Function, Always, Hook, Result, Arguments...>);
  }
  const char *install() const {
    return installLibcHooks(Hooks.begin(), Hooks.size());
  }

private:
  Vector<LibcHook> Hooks;
};

#define SP_ADD_HOOK(Name, Always, ...)                                         \
  Hooks.add<Name, Always>(                                                     \
      #Name, [](auto... Passed) { return (__VA_ARGS__)(Passed...); },          \
      Real<Name>)
/// The hook is called only by the thread that has the turn.
#define SP_HOOK(Name, ...) SP_ADD_HOOK(Name, false, __VA_ARGS__)
#define SP_HOOK_ALWAYS(Name, ...) SP_ADD_HOOK(Name, true, __VA_ARGS__)

void addClockHooks(HookList &Hooks);
void addLockHooks(HookList &Hooks);
void addThreadHooks(HookList &Hooks);
void addDescriptorHooks(HookList &Hooks);
void addPollingHooks(HookList &Hooks);

inline int failWith(int Error) {
  errno = Error;
  return -1;
}

/// glibc's C11 functions are its POSIX ones, on the same types.
inline int toC11(int Error) {
  return !Error               ? thrd_success
         : Error == ETIMEDOUT ? thrd_timedout
         : Error == EBUSY     ? thrd_busy
         : Error == ENOMEM    ? thrd_nomem
                              : thrd_error;
}

/// False if the C library would refuse the clock or the time. No time means no
/// deadline.
inline bool readDeadline(clockid_t Clock, const timespec *Time, Deadline &Out) {
  if (!Time)
    return true;
  if ((Clock != CLOCK_REALTIME && Clock != CLOCK_MONOTONIC) || !isValid(Time))
    return false;
  Out = deadlineAt(Clock, *Time);
  return true;
}

} // namespace seedpoint::interleave

#endif
