#include "heap/Holders.h"

#include <algorithm>

namespace seedpoint::tool::heap {

/// Globals and handles come before the frames of threads, so that a set which
/// cannot name all its roots names those that last. Equal names are together.
static std::vector<Node> listRoots(const Graph &G) {
  std::vector<Node> Roots = {Top};
  std::vector<bool> Listed(G.nodeCount());
  std::vector<size_t> Ranks(G.Strings.size(), SIZE_MAX);
  Listed[Top] = true;
  for (size_t Next = 0; Next < Roots.size(); ++Next) {
    size_t &Rank = Ranks[G.Names[Roots[Next]]];
    Rank = std::min(Rank, Next);
    G.forEachStrongEdge(Roots[Next], [&](uint32_t, Node To) {
      if (!G.IsObject[To] && !Listed[To])
        Listed[To] = true, Roots.push_back(To);
    });
  }
  std::sort(Roots.begin(), Roots.end(), [&](Node A, Node B) {
    return Ranks[G.Names[A]] < Ranks[G.Names[B]];
  });
  return Roots;
}

Holders::Holders(const Graph &G) : Reaching(G.nodeCount(), None) {
  const std::vector<Node> Roots = listRoots(G);
  // No root is reached through another.
  const Set Full = Sets.size();
  Sets.push_back({.Size = MostNamed + 1});
  for (const Node Root : Roots)
    Reaching[Root] = Full;
  for (const Node Root : Roots)
    spread(G, Root);
  for (const Node Root : Roots)
    Reaching[Root] = None;
}

void Holders::spread(const Graph &G, Node Root) {
  const uint32_t Name = G.Names[Root];
  for (std::vector<Node> Pending = {Root}; !Pending.empty();) {
    const Node From = Pending.back();
    Pending.pop_back();
    G.forEachStrongEdge(From, [&](uint32_t, Node To) {
      const Set Before = Reaching[To];
      if (Sets[Before].Size > MostNamed || Sets[Before].Name == Name)
        return;
      Reaching[To] = with(Before, Name);
      Pending.push_back(To);
    });
  }
}

Holders::Set Holders::with(Set Before, uint32_t Name) {
  const Entry Old = Sets[Before];
  if (Old.Size == MostNamed)
    Name = Others;
  if (Old.Larger != None && Sets[Old.Larger].Name == Name)
    return Old.Larger;
  Sets.push_back({Before, Name, Old.Size + 1});
  return Sets[Before].Larger = Sets.size() - 1;
}

std::vector<uint32_t> Holders::members(Set Which) const {
  std::vector<uint32_t> Names;
  for (; Which != None; Which = Sets[Which].Smaller)
    Names.push_back(Sets[Which].Name);
  std::reverse(Names.begin(), Names.end());
  return Names;
}

std::string listNames(const Graph &G, const std::vector<uint32_t> &Names) {
  std::string Text;
  for (size_t I = 0; I < Names.size(); ++I) {
    if (I)
      Text += I + 1 == Names.size() ? " and " : ", ";
    Text += Names[I] == Holders::Others ? "others" : G.Strings[Names[I]];
  }
  return Text;
}

} // namespace seedpoint::tool::heap
