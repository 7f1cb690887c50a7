#ifndef SEEDPOINT_HEAP_DOMINATORS_H
#define SEEDPOINT_HEAP_DOMINATORS_H

#include "heap/Graph.h"

namespace seedpoint::tool::heap {

/// One node dominates another if every strong path from the top to the second
/// goes through the first. Only the nodes that have such a path are listed.
struct DominatorTree {
  /// Each comes after its dominators, so the top is first.
  std::vector<Node> Nodes;
  /// Where in Nodes the nearest dominator of each is. The top has itself.
  std::vector<uint32_t> Parents;
};

DominatorTree findDominators(const Graph &G);

} // namespace seedpoint::tool::heap

#endif
