// What all the threads of a schedule share.
#ifndef SEEDPOINT_SCHEDULE_STATE_H
#define SEEDPOINT_SCHEDULE_STATE_H

#include "base/SpinLock.h"
#include "results/Coverage.h"
#include "settings/Settings.h"

#include <pthread.h>

namespace seedpoint::schedule {

struct Thread;

struct State {
  /// The settings in effect. They change only as a run begins, which is before
  /// any safepoint is counted.
  Settings Active;
  bool Counting = false;

  /// Whether the collector tells Promote and Keep from Minor.
  bool CollectorAges = false;
  /// Whether it says how much is allocated. If not, SEEDPOINT_PACE is ignored,
  /// since it would never let it collect.
  bool CollectorCountsBytes = false;
  /// Where the code lies by which foreign code calls the program back.
  uintptr_t CallbackStubs = 0, CallbackStubBytes = 0;

  uint32_t NextThreadNumber = 1;
  bool ThreadsNoticed = false;
  pthread_key_t ThreadExitKey = 0;

  /// Guards what follows, and the lists and totals in the result file. An
  /// attached thread takes it through a HoldSchedule.
  SpinLock Lock;
  Thread *Threads = nullptr;
  Coverage Sites;
};

inline constinit State TheSchedule;

} // namespace seedpoint::schedule

#endif
