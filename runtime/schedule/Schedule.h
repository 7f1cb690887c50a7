// What a collector needs of the schedule: settings, a decision at each
// safepoint, and a place to record what it then did. Nothing here changes
// errno.
#ifndef SEEDPOINT_SCHEDULE_SCHEDULE_H
#define SEEDPOINT_SCHEDULE_SCHEDULE_H

#include "results/Protocol.h"
#include "schedule/Thread.h"
#include "settings/Settings.h"
#include "unwind/Unwind.h"

namespace seedpoint::schedule {

using protocol::Kind;

/// The heap's sizes are fixed by run::start. Under
/// SEEDPOINT_FORK_POINT all else is off until sp_fork_point.
inline const Settings &settings() { return TheSchedule.Active; }

/// Whether every safepoint must reach safepoint(). Any setting that schedules,
/// checks or prints turns it on. Otherwise record() is all there is to call.
inline bool counting() { return TheSchedule.Counting; }

/// The main thread is 0. Taking a child's number in its parent keeps the
/// numbers of threads independent of which starts first.
uint32_t takeThreadNumber();
/// The number that the calling thread last took for a child, once. A new one if
/// it has taken none.
uint32_t takeAnnouncedNumber();
/// The calling thread's number, which is a new one unless it is attached.
uint32_t ownThreadNumber();

/// Whether the process has had a second thread.
bool isThreaded();
/// Tells a supervisor so, if it is, and has not been told.
void noticeThreads();

/// Optional: a thread's first safepoint attaches it, with the next number. Also
/// gives it a signal stack. Threads detach themselves as they exit.
void attachThread(uint32_t Number);

/// Counts one safepoint of this thread, and says what to collect there. Call it
/// only while counting(), once for each poll (Bytes is 0) and once before each
/// allocation, whether or not pressure collects there too; but not where
/// collecting is inhibited. Caller is the program's frame.
Kind safepoint(const Frame &Caller, size_t Bytes);

/// Whether the answer for the thread's next safepoint is plainly None. If so
/// the caller must count it. With CacheOnly it gives up sooner, needs fewer
/// registers, and changes nothing.
[[gnu::always_inline]] inline bool isQuiet(Thread *Self, const Frame &Caller,
                                           bool CacheOnly) {
  return Self && Self->Safepoints.get() + 1 != Self->NextChosen &&
         !Self->isSwitchDue() && Self->Contexts.visitQuickly(Caller, CacheOnly);
}

/// Does what safepoint() does, inline and with no call, if isQuiet. Otherwise
/// it counts nothing and returns false: call safepoint().
[[gnu::always_inline]] inline bool dismiss(const Frame &Caller, size_t Bytes,
                                           bool CacheOnly = false) {
  Thread *Self = Current;
  if (!isQuiet(Self, Caller, CacheOnly)) [[unlikely]]
    return false;
  Self->count(Bytes);
  return true;
}

/// Call when code is unloaded, since other code may come to its addresses.
void forgetCode();

enum class Cause : uint8_t { Schedule, Pressure, Explicit };

struct Collection {
  Kind What;
  /// A safepoint that is both scheduled and under pressure is Pressure.
  Cause Why;
  /// How many objects moved. The guided policy charges this to its budget, so
  /// no detector may change it.
  uint64_t Moved;
  /// Whether anything died.
  bool Freed;
};

/// The two halves of record(). A runtime with its own collector reports the
/// work after the collection, which is counted before, in case it is what
/// crashes.
void countCollection(Kind What, Cause Why, SafepointSite At);
void countWork(const Collection &Done);

/// Call after every collection, counting() or not, on the thread that asked for
/// it. Gives the trace line, the summary and the fingerprint.
void record(const Collection &Done, const Frame &Caller);

} // namespace seedpoint::schedule

#endif
