// Lengauer and Tarjan's algorithm, with path compression. It takes O(m log n)
// time on any graph, where the simpler ones are quadratic on the long lists
// that heaps are full of. For the same reason nothing here recurses.
#include "heap/Dominators.h"

#include <numeric>
#include <utility>

namespace seedpoint::tool::heap {
namespace {

/// A node's place in the order of a depth-first search.
using Rank = uint32_t;
constexpr Rank None = UINT32_MAX;

class Solver {
public:
  explicit Solver(const Graph &G) {
    std::vector<Rank> Ranks = search(G);
    findSources(G, Ranks);
  }
  DominatorTree solve();

private:
  std::vector<Rank> search(const Graph &G);
  void findSources(const Graph &G, const std::vector<Rank> &Ranks);
  Rank leastOnPath(Rank From, Rank FirstLinked);

  std::vector<Node> Nodes;
  /// Each node's parent in the search, until compression shortens the way.
  std::vector<Rank> Ancestors;
  /// The nodes with an edge to each.
  std::vector<uint32_t> FirstSources;
  std::vector<Rank> Sources;
  std::vector<Rank> Semidominators, Least, Path;
};

std::vector<Rank> Solver::search(const Graph &G) {
  std::vector<Rank> Ranks(G.nodeCount(), None);
  std::vector<uint32_t> NextEdges = {G.FirstEdges[Top]};
  Ranks[Top] = 0;
  Nodes = {Top};
  Ancestors = {0};
  for (Rank At = 0;;) {
    if (NextEdges[At] == G.FirstEdges[Nodes[At] + 1]) {
      if (!At)
        return Ranks;
      At = Ancestors[At];
      continue;
    }
    const uint32_t Edge = NextEdges[At]++;
    const Node Target = G.Targets[Edge];
    if (G.Kinds[Edge] == EdgeKind::Weak || Ranks[Target] != None)
      continue;
    Ancestors.push_back(At);
    At = Ranks[Target] = Nodes.size();
    Nodes.push_back(Target);
    NextEdges.push_back(G.FirstEdges[Target]);
  }
}

void Solver::findSources(const Graph &G, const std::vector<Rank> &Ranks) {
  FirstSources.resize(Nodes.size() + 1);
  for (const Node N : Nodes)
    G.forEachStrongEdge(N, [&](auto, Node To) { ++FirstSources[Ranks[To]]; });
  std::partial_sum(FirstSources.begin(), FirstSources.end(),
                   FirstSources.begin());
  Sources.resize(FirstSources.back());
  for (Rank From = 0; From < Nodes.size(); ++From)
    G.forEachStrongEdge(Nodes[From], [&](auto, Node To) {
      Sources[--FirstSources[Ranks[To]]] = From;
    });
}

/// Of From and its ancestors from FirstLinked on, the one whose semidominator
/// is least.
Rank Solver::leastOnPath(Rank From, Rank FirstLinked) {
  if (From < FirstLinked)
    return From;
  for (Rank At = From; Ancestors[At] >= FirstLinked; At = Ancestors[At])
    Path.push_back(At);
  for (; !Path.empty(); Path.pop_back()) {
    const Rank At = Path.back(), Above = Ancestors[At];
    if (Semidominators[Least[Above]] < Semidominators[Least[At]])
      Least[At] = Least[Above];
    Ancestors[At] = Ancestors[Above];
  }
  return Least[From];
}

DominatorTree Solver::solve() {
  const Rank Count = Nodes.size();
  Semidominators.resize(Count);
  std::iota(Semidominators.begin(), Semidominators.end(), 0);
  Least = Semidominators;
  // Each node heads a list of those that it semidominates. A node's entry in
  // Parents is its link in such a list, until it leaves that.
  std::vector<Rank> Waiting(Count, None), Parents(Count);
  for (Rank At = Count - 1; At; --At) {
    Rank &Own = Semidominators[At];
    for (uint32_t I = FirstSources[At]; I < FirstSources[At + 1]; ++I)
      Own = std::min(Own, Semidominators[leastOnPath(Sources[I], At + 1)]);
    Parents[At] = std::exchange(Waiting[Own], At);

    const Rank Above = Ancestors[At];
    for (Rank Next = std::exchange(Waiting[Above], None); Next != None;) {
      const Rank Each = Next, Best = leastOnPath(Each, At);
      Next = Parents[Each];
      Parents[Each] = Semidominators[Best] < Above ? Best : Above;
    }
  }
  for (Rank At = 1; At < Count; ++At)
    if (Parents[At] != Semidominators[At])
      Parents[At] = Parents[Parents[At]];
  return {std::move(Nodes), std::move(Parents)};
}

} // namespace

DominatorTree findDominators(const Graph &G) { return Solver(G).solve(); }

} // namespace seedpoint::tool::heap
