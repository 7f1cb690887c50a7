#ifndef SEEDPOINT_COLLECT_COLLECTIONRESULT_H
#define SEEDPOINT_COLLECT_COLLECTIONRESULT_H

#include <stdint.h>

namespace seedpoint {

/// What a collection did. No field depends on an address or on a detector.
struct CollectionResult {
  uint64_t ObjectsMoved = 0;
  bool Freed = false;
  /// Whether it ended with the live objects of the whole heap known.
  bool WholeHeap = false;

  // The rest is about minor collections.

  /// The bytes that were young, and those of them that were live.
  uint64_t YoungBytes = 0, SurvivorBytes = 0;
  /// The part of the survivors that is kept only for finalizers.
  uint64_t RevivedBytes = 0;
  /// The young bytes that had survived before, and the bytes that grew old.
  uint64_t AgedBytes = 0, PromotedBytes = 0;
  /// Roots and words of old objects read, and those with young objects.
  uint64_t RootsRead = 0, YoungRoots = 0;
  /// Blocks that grew old only because of a pinned object.
  uint64_t PinnedBlocks = 0;
};

} // namespace seedpoint

#endif
