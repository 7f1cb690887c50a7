// What an exhaustive sweep has shown. It is worked out from the runs alone, so
// a shard, a stopped sweep and a merged one each claim only what they hold.
#ifndef SEEDPOINT_REPORT_PROOF_H
#define SEEDPOINT_REPORT_PROOF_H

#include "report/Page.h"

namespace seedpoint::tool {

struct Proof {
  /// Empty unless the sweep's policy is exhaustive.
  static std::optional<Proof> of(const Report &R);

  void render(const Report &R, Page &Out) const;

  /// Every safepoint of every input had its collection, and nothing failed.
  bool Complete = false;
  /// Inputs, and those of them that are wholly covered.
  uint64_t Inputs = 0, InputsCovered = 0;
  /// Safepoints, and those that had a collection in a run that counts.
  uint64_t Safepoints = 0, Covered = 0;
  /// The runs that do not count, by the reason.
  uint64_t Missing = 0, Unfinished = 0, Diverged = 0;
  bool Threaded = false, BarriersChecked = true;
  /// The first few inputs that are not wholly covered.
  Words Uncovered;
};

} // namespace seedpoint::tool

#endif
