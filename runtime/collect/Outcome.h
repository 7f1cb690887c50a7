#ifndef SEEDPOINT_COLLECT_OUTCOME_H
#define SEEDPOINT_COLLECT_OUTCOME_H

#include <stdint.h>

namespace seedpoint {

/// What a collection did. No field depends on an address or on a detector.
struct Outcome {
  uint64_t ObjectsMoved = 0;
  bool Freed = false;
  /// Minor: copied. Full: reachable.
  uint64_t LiveBytes = 0;
  /// Of the bytes that no collection had traced before, how many were live.
  uint64_t NewBytes = 0, NewLiveBytes = 0;
  /// Minor: roots and words of old objects read, and those with young objects.
  uint64_t RootsRead = 0, YoungRoots = 0;
  /// Minor: blocks that grew old only because of a pinned object.
  uint64_t PinnedBlocks = 0;
};

} // namespace seedpoint

#endif
