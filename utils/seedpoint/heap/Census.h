// Totals for each type of object, and for each holder of roots.
#ifndef SEEDPOINT_HEAP_CENSUS_H
#define SEEDPOINT_HEAP_CENSUS_H

#include "heap/Graph.h"

#include <map>

namespace seedpoint::tool::heap {

struct Totals {
  uint64_t Count = 0, Bytes = 0;
  /// The bytes that some one of these alone keeps alive, its own included. None
  /// is counted twice.
  uint64_t Retained = 0;
};

struct Census {
  std::map<std::string, Totals> Types;
  /// The bytes that exactly these roots reach, so each object counts once.
  std::map<std::string, uint64_t> Holders;
  Totals All;
  /// The objects that no strong path reaches.
  uint64_t Unreached = 0;
};

Census takeCensus(const Graph &G);

} // namespace seedpoint::tool::heap

#endif
