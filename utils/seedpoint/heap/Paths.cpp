#include "heap/Paths.h"

#include "heap/Holders.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace seedpoint::tool::heap {
namespace {

/// The names on a path, each where it first comes, as a node of a trie. So a
/// list or a tree has one outline however deep it is.
class Outlines {
public:
  static constexpr uint32_t Empty = 0;

  uint32_t extend(uint32_t Outline, uint32_t Name) {
    const auto [Known, IsNew] =
        Extended.try_emplace(uint64_t(Outline) << 32 | Name, Outline);
    if (IsNew && Entries[Outline].Length < Longest && !has(Outline, Name)) {
      Known->second = Entries.size();
      Entries.push_back({Outline, Name, Entries[Outline].Length + 1});
    }
    return Known->second;
  }

private:
  /// It bounds the time that `has` takes.
  static constexpr uint32_t Longest = 16;
  struct Entry {
    uint32_t Shorter, Name, Length;
  };

  bool has(uint32_t Outline, uint32_t Name) const {
    while (Outline != Empty && Entries[Outline].Name != Name)
      Outline = Entries[Outline].Shorter;
    return Outline != Empty;
  }

  std::vector<Entry> Entries = {{}};
  std::unordered_map<uint64_t, uint32_t> Extended;
};

struct Arrival {
  Node From = NoNode;
  uint32_t Edge = 0, Outline = Outlines::Empty;
};

std::vector<Step> stepsTo(Node End, const Graph &G,
                          const std::vector<Arrival> &Arrivals) {
  std::vector<Step> Steps;
  for (Node N = End; N != Top; N = Arrivals[N].From) {
    const uint32_t Edge = Arrivals[N].Edge;
    std::string Label;
    if (G.IsObject[Arrivals[N].From])
      Label = G.Kinds[Edge] == EdgeKind::Named
                  ? G.Strings[G.Labels[Edge]]
                  : fmt::format("[{}]", G.Labels[Edge]);
    const std::string &Name = G.Strings[G.Names[N]];
    if (!Steps.empty() && Steps.back().Label == Label &&
        Steps.back().Name == Name)
      ++Steps.back().Repeats;
    else
      Steps.push_back({Label, Name});
  }
  std::reverse(Steps.begin(), Steps.end());
  return Steps;
}

std::string otherRoots(Node End, const Graph &G, const Holders &Held,
                       const std::vector<Arrival> &Arrivals) {
  Node Root = End;
  while (Held.of(Root) != Holders::None)
    Root = Arrivals[Root].From;
  std::vector<uint32_t> Names = Held.members(Held.of(End));
  std::erase(Names, G.Names[Root]);
  return listNames(G, Names);
}

} // namespace

Routes findRoutes(const Graph &G, uint32_t Type, size_t Most) {
  std::vector<Arrival> Arrivals(G.nodeCount());
  Arrivals[Top].From = Top;
  Outlines Known;
  std::vector<Node> Order = {Top};
  // Only steps between objects count, so a holder is expanded at once.
  std::vector<Node> Pending;
  for (size_t Next = 0; Next < Order.size();) {
    Pending = {Order[Next++]};
    while (!Pending.empty()) {
      const Node From = Pending.back();
      Pending.pop_back();
      G.forEachStrongEdge(From, [&](uint32_t Edge, Node To) {
        if (Arrivals[To].From != NoNode)
          return;
        Arrivals[To] = {From, Edge,
                        Known.extend(Arrivals[From].Outline, G.Names[To])};
        (G.IsObject[To] ? Order : Pending).push_back(To);
      });
    }
  }

  struct Group {
    uint64_t Count = 0, Bytes = 0;
    Node Nearest = NoNode;
  };
  const Holders Held(G);
  std::vector<Group> Groups;
  std::unordered_map<uint64_t, size_t> Positions;
  for (const Node N : Order) {
    if (G.Names[N] != Type || !G.IsObject[N])
      continue;
    const auto [Position, IsNew] = Positions.try_emplace(
        uint64_t(Arrivals[N].Outline) << 32 | Held.of(N), Groups.size());
    if (IsNew)
      Groups.push_back({.Nearest = N});
    Group &Own = Groups[Position->second];
    ++Own.Count;
    Own.Bytes += G.Sizes[N];
  }
  std::sort(Groups.begin(), Groups.end(), [](const Group &A, const Group &B) {
    return A.Bytes != B.Bytes ? A.Bytes > B.Bytes : A.Nearest < B.Nearest;
  });

  Routes Result = {{}, Groups.size()};
  Groups.resize(std::min(Groups.size(), Most));
  for (const Group &Each : Groups)
    Result.Largest.push_back({Each.Count, Each.Bytes,
                              stepsTo(Each.Nearest, G, Arrivals),
                              otherRoots(Each.Nearest, G, Held, Arrivals)});
  return Result;
}

} // namespace seedpoint::tool::heap
