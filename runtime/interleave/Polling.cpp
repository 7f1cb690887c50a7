// The calls that wait for one of several descriptors.
#include "interleave/Polling.h"

#include "base/Bits.h"
#include "interleave/Hooks.h"

#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>

// NOLINTNEXTLINE(readability-identifier-naming): what _FORTIFY_SOURCE calls
extern "C" int __poll_chk(pollfd *, nfds_t, int, size_t);

namespace seedpoint::interleave {
namespace {

/// Call takes the time that it may wait, or null for no limit. With none it is
/// made when a descriptor is ready or the time is up, and reports either.
template <class Function>
int awaitAny(Wait What, const timespec *Time, const sigset_t *Mask,
             Function Call) {
  // A wait that unblocks signals must be in the kernel when they come.
  if (RuntimeDepth || Mask || (Time && !isValid(Time)))
    return Call(Time);
  const timespec Zero = {};
  Participant Trial;
  Trial.Waiting = What;
  if (What.IsOver(Trial))
    return Call(Time);
  if (Time && !toNanoseconds(*Time)) {
    yield();
    return Call(&Zero);
  }
  What.Reason = "for one of several descriptors";
  What.Until = deadlineAfter(Time ? toNanoseconds(*Time) : Never);
  What.Ends = EndedBy::Outside;
  What.Interruption = OnSignal::Fail;
  What.Cancellable = true;
  WaitResult Result = await(What);
  if (Result == WaitResult::Interrupted)
    return failWith(EINTR);
  const timespec Rest = remaining(What.Until);
  return Call(Result == WaitResult::TimedOut ? &Zero : Time ? &Rest : nullptr);
}

/// Null for a negative count, which means no limit.
const timespec *fromMilliseconds(int Count, timespec &Storage) {
  Storage = toTimespec(uint64_t(Count) * Millisecond);
  return Count < 0 ? nullptr : &Storage;
}

int pollAll(pollfd *Requests, nfds_t Count, const timespec *Time,
            const sigset_t *Mask) {
  return awaitAny(
      {.Object = Requests,
       .IsOver =
           [](const Participant &Waiter) {
             const Wait &What = Waiter.Waiting;
             for (long I = 0; I < What.Value; ++I)
               if (isReady(static_cast<const pollfd *>(What.Object)[I]))
                 return true;
             return false;
           },
       .Value = long(Count)},
      Time, Mask, [&](const timespec *Limit) {
        return Real<ppoll>(Requests, Count, Limit, Mask);
      });
}

int pollMilliseconds(pollfd *Requests, nfds_t Count, int Milliseconds) {
  timespec Time;
  return pollAll(Requests, Count, fromMilliseconds(Milliseconds, Time),
                 nullptr);
}

bool anyIsSelected(const Participant &Waiter) {
  constexpr short Events[] = {POLLIN, POLLOUT, POLLPRI};
  const auto *Sets = static_cast<fd_set *const *>(Waiter.Waiting.Object);
  for (int Descriptor = 0; Descriptor < Waiter.Waiting.Value; ++Descriptor)
    for (int Set = 0; Set < 3; ++Set)
      if (Sets[Set] &&
          testBit(reinterpret_cast<const uint64_t *>(Sets[Set]), Descriptor) &&
          isReady({Descriptor, Events[Set], 0}))
        return true;
  return false;
}

int selectAll(int Count, fd_set *Read, fd_set *Write, fd_set *Except,
              const timespec *Time, const sigset_t *Mask) {
  fd_set *const Sets[] = {Read, Write, Except};
  return awaitAny({.Object = Sets, .IsOver = anyIsSelected, .Value = Count},
                  Time, Mask, [&](const timespec *Limit) {
                    return Real<pselect>(Count, Read, Write, Except, Limit,
                                         Mask);
                  });
}

/// Linux leaves the time that is left in the argument.
int selectMicroseconds(int Count, fd_set *Read, fd_set *Write, fd_set *Except,
                       timeval *Time) {
  if (!Time)
    return selectAll(Count, Read, Write, Except, nullptr, nullptr);
  if (Time->tv_sec < 0 || Time->tv_usec < 0)
    return Real<select>(Count, Read, Write, Except, Time);
  const timespec Limit = {Time->tv_sec + Time->tv_usec / 1'000'000,
                          Time->tv_usec % 1'000'000 * 1000};
  const Deadline Until = deadlineAfter(toNanoseconds(Limit));
  int Ready = selectAll(Count, Read, Write, Except, &Limit, nullptr);
  const timespec Left = Ready ? seenRemaining(Until) : timespec{};
  *Time = {Left.tv_sec, Left.tv_nsec / 1000};
  return Ready;
}

int awaitEvents(int Descriptor, epoll_event *Events, int Count,
                int Milliseconds, const sigset_t *Mask = nullptr) {
  timespec Time;
  return awaitAny(
      {.IsOver = descriptorIsReady<POLLIN>, .Value = Descriptor},
      fromMilliseconds(Milliseconds, Time), Mask, [&](const timespec *Limit) {
        return Real<epoll_pwait>(
            Descriptor, Events, Count,
            Limit ? int((toNanoseconds(*Limit) + Millisecond - 1) / Millisecond)
                  : -1,
            Mask);
      });
}

} // namespace

bool isReady(pollfd Request) {
  KeepErrno Errno;
  const timespec Zero = {};
  // The library's poll is a cancellation point, and this may test another
  // thread's wait.
  return Real<syscall>(SYS_ppoll, &Request, 1, &Zero, nullptr, 0) != 0;
}

void addPollingHooks(HookList &Hooks) {
  SP_HOOK(poll, pollMilliseconds);
  SP_HOOK(__poll_chk,
          [](pollfd *Requests, nfds_t Count, int Time, size_t Room) {
            return Count > Room / sizeof *Requests
                       ? Real<__poll_chk>(Requests, Count, Time, Room)
                       : pollMilliseconds(Requests, Count, Time);
          });
  SP_HOOK(ppoll, pollAll);
  SP_HOOK(select, selectMicroseconds);
  SP_HOOK(pselect, selectAll);
  SP_HOOK(epoll_wait, [](auto... Given) { return awaitEvents(Given...); });
  SP_HOOK(epoll_pwait, awaitEvents);
}

} // namespace seedpoint::interleave
