// Snapshots, the timeline, and settings from code.
#include "api/Arguments.h"
#include "base/Cancellation.h"
#include "collect/Configuration.h"
#include "collect/Dump.h"
#include "collect/Startup.h"
#include "inspect/Snapshot.h"
#include "inspect/Timeline.h"

using namespace seedpoint;

/// arch/Safepoints.inc makes sp_heap_dump of this.
extern "C" int seedpointDumpHeap(const char *Path, const Frame &Caller) {
  startRuntime();
  return dumpHeap(runningThread("sp_heap_dump"), Path, Caller);
}

SP_EXPORT sp_namer sp_namer_set(sp_namer Namer) {
  return __atomic_exchange_n(&inspect::ObjectNamer, Namer, __ATOMIC_ACQ_REL);
}

SP_EXPORT void sp_listener_set(sp_listener Listener, void *Context) {
  HeapAccess Held(__func__);
  inspect::TheTimeline.listen(Listener, Context);
}

SP_EXPORT int sp_configure(const char *Name, const char *Value) {
  startRuntime();
  KeepErrno Kept;
  DeferCancellation Deferred;
  HeapAccess Held(__func__);
  int Error = configure(Name, Value);
  // The thread's next allocation must meet the new sizes.
  if (ThisThread && !Error)
    ThisThread->Buffer.revoke(TheHeap);
  return Error;
}
