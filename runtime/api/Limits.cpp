#include "api/Arguments.h"
#include "collect/Allocate.h"

using namespace seedpoint;

SP_EXPORT sp_oom_handler sp_oom_handler_set(sp_oom_handler Handler) {
  return __atomic_exchange_n(&OutOfMemoryHandler, Handler, __ATOMIC_ACQ_REL);
}

SP_EXPORT void sp_stats_get(sp_stats *Stats) {
  HeapAccess Held(__func__);
  *Stats = Statistics;
  Stats->bytes_allocated = BytesCharged - BytesSurcharged -
                           (ThisThread ? ThisThread->Buffer.unused() : 0);
  Stats->bytes_committed = committedBytes();
}
