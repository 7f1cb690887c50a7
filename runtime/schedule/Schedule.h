// What a collector needs of the schedule: settings, a decision at each
// safepoint, and a place to record what it then did. Nothing here changes
// errno.
#ifndef SEEDPOINT_SCHEDULE_SCHEDULE_H
#define SEEDPOINT_SCHEDULE_SCHEDULE_H

#include "run/Wire.h"
#include "schedule/Thread.h"
#include "settings/Settings.h"
#include "unwind/Unwind.h"

namespace seedpoint::schedule {

using wire::Kind;

/// Reads the settings, prints the seed, and under a sweep serves forks. A
/// constructor calls it; so must whatever may run earlier. Later calls are
/// free.
void start();

/// Read through settings() and counting().
inline Settings Active;
inline bool Counting = false;

/// HeapLimit and Nursery are fixed by start(). Under SEEDPOINT_FORK_POINT all
/// else is off until sp_fork_point, which then calls OnForkPoint.
inline const Settings &settings() { return Active; }

/// Whether every safepoint must reach safepoint(). Any setting that schedules,
/// checks or prints turns it on. Otherwise record() is all there is to call.
inline bool counting() { return Counting; }

/// Called in the thread that is at the fork point, once the run's settings are
/// in effect.
inline void (*OnForkPoint)() = nullptr;

/// The main thread is 0. Taking a child's number in its parent keeps the
/// numbers of threads independent of which starts first.
uint32_t takeThreadNumber();

/// Optional: a thread's first safepoint attaches it, with the next number. Also
/// gives it a signal stack. Threads detach themselves as they exit.
void attachThread(uint32_t Number);

/// Counts one safepoint of this thread, and says what to collect there. Call it
/// only while counting(), once for each poll (Bytes is 0) and once before each
/// allocation, whether or not pressure collects there too; but not where
/// collecting is inhibited. Caller is the program's frame.
Kind safepoint(const Frame &Caller, size_t Bytes);

/// Does the same inline and with no call, if the answer is plainly None.
/// Otherwise it counts nothing and returns false: call safepoint().
[[gnu::always_inline]] inline bool dismiss(const Frame &Caller, size_t Bytes) {
  Thread *Self = Current;
  if (!Self || Self->Safepoints.get() + 1 == Self->NextChosen ||
      !Self->Contexts.visitQuickly(Caller)) [[unlikely]]
    return false;
  Self->count(Bytes);
  return true;
}

/// Call when code is unloaded, since other code may come to its addresses.
void forgetCode();

/// What the collector can do: tell Promote and Keep from Minor, and say how
/// much is allocated, without which SEEDPOINT_PACE would never let it collect.
inline bool CollectorAges = false;
inline bool CollectorCountsBytes = false;

/// Set by a runtime whose compiler lists its safepoints, for site coverage.
inline void (*ListCompiledSites)(void (*Visit)(uintptr_t ReturnAddress,
                                               void *Context),
                                 void *Context) = nullptr;

enum class Cause : uint8_t { Schedule, Pressure, Explicit };

struct Collection {
  Kind What;
  /// A safepoint that is both scheduled and under pressure is Pressure.
  Cause Why;
  /// Objects. It pays for guided choices, so no detector may change it.
  uint64_t Moved;
  /// Whether anything died.
  bool Freed;
};

/// Call after every collection, counting() or not, on the thread that asked for
/// it. Gives the trace line, the summary and the fingerprint.
void record(const Collection &Done, const Frame &Caller);

} // namespace seedpoint::schedule

#endif
