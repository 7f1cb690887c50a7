#include "api/Arguments.h"
#include "collect/Allocate.h"
#include "collect/Startup.h"

using namespace seedpoint;

SP_EXPORT sp_oom_handler sp_oom_handler_set(sp_oom_handler Handler) {
  return __atomic_exchange_n(&TheCollector.OutOfMemoryHandler, Handler,
                             __ATOMIC_ACQ_REL);
}

SP_EXPORT void sp_external_add(ptrdiff_t Bytes) {
  startRuntime();
  HeapAccess Held(__func__);
  TheCollector.Pace.addExternal(Bytes);
  // The thread's next allocation must ask whether the budget is spent.
  if (ThisThread && Bytes > 0)
    ThisThread->Buffer.revoke(TheHeap);
}

SP_EXPORT void sp_stats_get(sp_stats *Stats) {
  HeapAccess Held(__func__);
  *Stats = TheCollector.Statistics;
  Stats->bytes_allocated = TheHeap.BytesCharged - TheHeap.BytesSurcharged -
                           (ThisThread ? ThisThread->Buffer.unused() : 0);
  Stats->bytes_committed = TheHeap.committedBytes();
}
