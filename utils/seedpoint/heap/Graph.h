// A heap snapshot in memory: about 20 bytes for each node, and 9 for each edge.
#ifndef SEEDPOINT_HEAP_GRAPH_H
#define SEEDPOINT_HEAP_GRAPH_H

#include "heap/StatusLine.h"

#include <cstdint>
#include <string>
#include <vector>

namespace seedpoint::tool::heap {

using Node = uint32_t;
constexpr Node Top = 0, NoNode = UINT32_MAX;

enum class EdgeKind : uint8_t { Named, Indexed, Weak };

struct Graph {
  /// No two are equal, so a type is known by its position here.
  std::vector<std::string> Strings;

  std::vector<uint32_t> Names;
  std::vector<uint64_t> Sizes;
  /// False for the top, and for what holds roots.
  std::vector<bool> IsObject;
  /// A node's edges end where the next one's begin. There is one more of these
  /// than there are nodes.
  std::vector<uint32_t> FirstEdges;

  std::vector<Node> Targets;
  /// A string's position, or an element's index.
  std::vector<uint32_t> Labels;
  std::vector<EdgeKind> Kinds;

  size_t nodeCount() const { return Names.size(); }

  /// Calls Visit(edge, target) for each edge that keeps its target alive.
  template <class Function>
  void forEachStrongEdge(Node N, Function Visit) const {
    for (uint32_t Edge = FirstEdges[N]; Edge < FirstEdges[N + 1]; ++Edge)
      if (Kinds[Edge] != EdgeKind::Weak)
        Visit(Edge, Targets[Edge]);
  }
};

/// Reads a file in V8's format as a stream. It fails unless all of it is sound.
Graph readGraph(const std::string &Path, StatusLine &Status);

} // namespace seedpoint::tool::heap

#endif
