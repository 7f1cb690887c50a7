// Which sites were compiled, reached and collected at. All needs SharedLock.
#ifndef SEEDPOINT_RUN_COVERAGE_H
#define SEEDPOINT_RUN_COVERAGE_H

#include "run/Wire.h"

namespace seedpoint::schedule {

/// A return address, or the number that an interpreter gave.
struct Site {
  uint64_t Value;
  bool Named;
};

/// Adds wire::SiteFlag bits, if any. Returns a hash of the site that depends on
/// no address, and on no folder that the program is in.
uint64_t markSite(Site At, uint32_t Flags);

/// Adds the sites that ListCompiledSites gives.
void markCompiledSites();

struct SiteCounts {
  uint64_t Known, Reached, Collected;
};
SiteCounts countSites();

} // namespace seedpoint::schedule

#endif
