// Which sites and calling contexts were reached and collected at.
#ifndef SEEDPOINT_RESULTS_COVERAGE_H
#define SEEDPOINT_RESULTS_COVERAGE_H

#include "base/AddressMap.h"
#include "results/Protocol.h"

namespace seedpoint {

/// A return address, or the number that an interpreter gave.
struct SafepointSite {
  uint64_t Value;
  bool Named;
};

struct SiteCounts {
  uint64_t Known, Reached, Collected;
  uint64_t Contexts, ContextsCollected;
};

/// For one thread at a time. It lists each site in the result file too.
class Coverage {
public:
  /// Adds protocol::SiteFlag bits, if any. Returns a hash of the site that
  /// depends on no address, and on no folder that the program is in.
  uint64_t mark(SafepointSite At, uint32_t Flags);
  /// Gives a number to a frame of calling contexts, the same on every thread.
  /// Callee is the number of the frame that it called, or 0 at a safepoint.
  uint32_t listFrame(uint32_t Callee, SafepointSite At);
  /// Adds flags to the context that ends at a frame, unless its number is 0.
  void markContext(uint32_t Frame, uint32_t Flags);
  SiteCounts counts() const { return Counts; }

private:
  struct Covered {
    protocol::Site Public;
    uint64_t Hash;
    size_t Position; ///< From 1, by first mention.
  };

  /// Keyed by image and offset, so a library that is loaded again adds nothing.
  AddressMap<Covered> Sites;
  AddressMap<uint32_t> FrameNumbers;
  /// By number, less one. Sites share the numbers, and leave gaps here.
  Vector<protocol::Site> Frames;
  uint32_t Listed = 0;
  SiteCounts Counts = {};
  uint64_t SitesInNoImage = 0, FramesInNoImage = 0;
};

} // namespace seedpoint

#endif
