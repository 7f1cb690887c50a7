// The time that interleaved threads see. It is reckoned from the work that they
// have done, and jumps when they all wait, so timeouts fall on the same step in
// every run. It is meant to run no faster than real time.
#ifndef SEEDPOINT_INTERLEAVE_CLOCK_H
#define SEEDPOINT_INTERLEAVE_CLOCK_H

#include <stdint.h>
#include <time.h>

namespace seedpoint::interleave {

inline constexpr uint64_t Never = UINT64_MAX;
inline constexpr uint64_t Millisecond = 1'000'000, Second = 1000 * Millisecond;
inline constexpr uint64_t SafepointNanoseconds = 10, CallNanoseconds = 100;

/// A moment on both clocks, in nanoseconds.
struct Deadline {
  uint64_t Virtual = Never;
  /// As from realNanoseconds.
  uint64_t Real = Never;
  uint64_t Length = Never;
};

/// Whether the C library would accept it.
inline bool isValid(const timespec *Time) {
  return Time && Time->tv_sec >= 0 && uint64_t(Time->tv_nsec) < Second;
}

/// Never, if it is too far off to count.
uint64_t toNanoseconds(const timespec &Time);
timespec toTimespec(uint64_t Nanoseconds);

uint64_t realNanoseconds(clockid_t Clock = CLOCK_MONOTONIC);

/// Whether the virtual clock stands in for this one.
bool isVirtual(clockid_t Clock);

Deadline deadlineAfter(uint64_t Nanoseconds);
Deadline deadlineAt(clockid_t Clock, const timespec &Time);
bool hasPassed(const Deadline &When);
/// The real time that is left.
timespec remaining(const Deadline &When);
/// The time that is left by the clock that the program sees.
timespec seenRemaining(const Deadline &When);

// Only the thread with the turn calls these.
void startClock();
void advanceClock(uint64_t Nanoseconds);
void advanceClockTo(uint64_t Virtual);

/// From now on the program sees the real clock.
void stopClock();
/// Says that the program has waited a long time unseen.
void noteLostTime();
/// In the child of a fork.
void resetClock();

} // namespace seedpoint::interleave

#endif
