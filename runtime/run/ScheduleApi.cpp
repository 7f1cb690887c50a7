// <seedpoint/schedule.h>, for a collector other than ours.
#include "base/Export.h"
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
int answer(Kind What, SafepointSite At) {
  if (What == Kind::None)
    return SP_SCHEDULE_NONE;
  KeepErrno Errno;
  Current->Pending = What;
  countCollection(What, Cause::Schedule, At);
  return What == Kind::Full ? SP_SCHEDULE_FULL : SP_SCHEDULE_MINOR;
}

} // namespace

SP_EXPORT [[gnu::noinline]] int sp_schedule_poll() {
  if (!isCounting())
    return SP_SCHEDULE_NONE;
  Frame Caller;
  captureFrame(Caller);
  SP_CHECK(stepFrame(Caller) == Step::Caller,
           "the schedule library has lost its unwind tables: link with "
           "--eh-frame-hdr, and keep .eh_frame");
  if (dismiss(Caller, 0))
    return SP_SCHEDULE_NONE;
  return answer(safepoint(Caller, 0), {Caller.PC, false});
}

SP_EXPORT int sp_schedule_poll_at(uint64_t Site) {
  return isCounting() ? answer(safepointAt(Site), {Site, true})
                      : SP_SCHEDULE_NONE;
}

SP_EXPORT void sp_schedule_collected(size_t Objects) {
  // After a collection that the schedule did not ask for, there is nothing to
  // do.
  if (!Current || Current->Pending == Kind::None)
    return;
  countWork({Current->Pending, Cause::Schedule, Objects, false});
  Current->Pending = Kind::None;
}

SP_EXPORT void sp_schedule_allocated(size_t Bytes) {
  if (!isCounting())
    return;
  if (!TheSchedule.CollectorCountsBytes)
    TheSchedule.CollectorCountsBytes = true;
  attachedThread().Bytes += Bytes;
}
