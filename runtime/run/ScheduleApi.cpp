// <seedpoint/schedule.h>, for a collector other than ours.
#include "base/Export.h"
#include "interleave/Interleave.h"
#include "run/Run.h"

#include <seedpoint/schedule.h>

using namespace seedpoint;
using namespace seedpoint::schedule;

namespace {

bool isCounting() {
  if (!counting())
    run::start();
  return counting();
}

/// The collection is counted now, in case it is what crashes.
int answer(Kind What, SafepointSite At, const Frame &Caller) {
  if (What == Kind::None)
    return SP_SCHEDULE_NONE;
  KeepErrno Errno;
  Current->Pending = What;
  Current->PendingAt.capture(Caller);
  countCollection(What, Cause::Schedule, At);
  return What == Kind::Full ? SP_SCHEDULE_FULL : SP_SCHEDULE_MINOR;
}

} // namespace

SP_EXPORT [[gnu::noinline]] int sp_schedule_poll() {
  if (!isCounting())
    return SP_SCHEDULE_NONE;
  Frame Caller = run::callerFrame();
  if (dismiss(Caller, 0))
    return SP_SCHEDULE_NONE;
  if (interleave::isSwitchDue())
    interleave::offerTurn(Caller);
  return answer(safepoint(Caller, 0), {Caller.PC, false}, Caller);
}

SP_EXPORT [[gnu::noinline]] int sp_schedule_poll_at(uint64_t Site) {
  if (!isCounting())
    return SP_SCHEDULE_NONE;
  Frame Caller = run::callerFrame();
  if (interleave::isSwitchDue())
    interleave::offerTurn(Caller);
  return answer(safepointAt(Site, Caller), {Site, true}, Caller);
}

SP_EXPORT void sp_schedule_collected(size_t Objects) {
  // After a collection that the schedule did not ask for, there is nothing to
  // do.
  if (!Current || Current->Pending == Kind::None)
    return;
  // A collector that frees nothing has still traced every root, so the run is
  // not vacuous.
  countWork({Current->Pending, Cause::Schedule, Objects, /*Freed=*/true});
  Current->Pending = Kind::None;
}

SP_EXPORT void sp_schedule_allocated(size_t Bytes) {
  if (!isCounting())
    return;
  if (!TheSchedule.CollectorCountsBytes)
    TheSchedule.CollectorCountsBytes = true;
  attachedThread().Bytes += Bytes;
}
