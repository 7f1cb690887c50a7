// Collections of the whole heap. The world is stopped.
#ifndef SEEDPOINT_COLLECT_FULL_H
#define SEEDPOINT_COLLECT_FULL_H

#include "collect/Outcome.h"

namespace seedpoint {

/// Which blocks are emptied. Pinned and large objects always stay.
enum class Compaction {
  Sparse, ///< Those where it pays.
  Tight,  ///< All that have any room, for when the heap is at its limit.
  All
};

/// Every survivor is old afterwards.
Outcome collectFull(Compaction Rule);

} // namespace seedpoint

#endif
