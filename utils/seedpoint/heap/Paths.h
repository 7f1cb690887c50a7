// Why the objects of a type are alive.
#ifndef SEEDPOINT_HEAP_PATHS_H
#define SEEDPOINT_HEAP_PATHS_H

#include "heap/Graph.h"

namespace seedpoint::tool::heap {

struct Step {
  /// The edge that leads here: "+8", "[3]", or nothing for a root.
  std::string Label;
  std::string Name;
  /// How many steps in a row are just like this one.
  uint64_t Repeats = 1;
};

/// Objects whose shortest paths start at the same root, and pass the same types
/// in the same order of first appearance. The same other roots hold them too.
struct Route {
  uint64_t Count = 0, Bytes = 0;
  /// The shortest of their paths.
  std::vector<Step> Steps;
  std::string OtherRoots;
};

struct Routes {
  /// Those with the most bytes first.
  std::vector<Route> Largest;
  size_t Total = 0;
};

/// Type is a position in the graph's strings.
Routes findRoutes(const Graph &G, uint32_t Type, size_t Most);

} // namespace seedpoint::tool::heap

#endif
