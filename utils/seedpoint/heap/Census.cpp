#include "heap/Census.h"

#include "heap/Dominators.h"
#include "heap/Holders.h"

#include <utility>

namespace seedpoint::tool::heap {

static std::map<std::string, uint64_t> bytesByHolders(const Graph &G) {
  const Holders Held(G);
  std::vector<uint64_t> Bytes(Held.setCount());
  for (Node N = Top + 1; N < G.nodeCount(); ++N)
    Bytes[Held.of(N)] += G.Sizes[N];
  std::map<std::string, uint64_t> Named;
  for (Holders::Set Each = Holders::None + 1; Each < Bytes.size(); ++Each)
    if (Bytes[Each])
      Named[listNames(G, Held.members(Each))] += Bytes[Each];
  return Named;
}

Census takeCensus(const Graph &G) {
  // A type and a holder may have the same name.
  const auto ClassOf = [&](Node N) {
    return 2 * size_t(G.Names[N]) + G.IsObject[N];
  };
  std::vector<Totals> Classes(2 * G.Strings.size());
  Census Result;
  Result.Holders = bytesByHolders(G);
  for (Node N = Top + 1; N < G.nodeCount(); ++N) {
    ++Classes[ClassOf(N)].Count;
    Classes[ClassOf(N)].Bytes += G.Sizes[N];
    Result.All.Count += G.IsObject[N];
    Result.All.Bytes += G.Sizes[N];
  }

  const auto [Nodes, Parents] = findDominators(G);
  std::vector<uint64_t> Retained(Nodes.size());
  std::vector<uint32_t> FirstChildren(Nodes.size()), Siblings(Nodes.size());
  Result.Unreached = Result.All.Count;
  for (uint32_t At = Nodes.size() - 1; At; --At) {
    Retained[Parents[At]] += Retained[At] += G.Sizes[Nodes[At]];
    Siblings[At] = std::exchange(FirstChildren[Parents[At]], At);
    Result.Unreached -= G.IsObject[Nodes[At]];
  }

  // A node adds to its class only if none of that class dominates it.
  std::vector<uint32_t> Depths(Classes.size());
  for (uint32_t At = FirstChildren[0]; At;) {
    if (!Depths[ClassOf(Nodes[At])]++)
      Classes[ClassOf(Nodes[At])].Retained += Retained[At];
    uint32_t Next = FirstChildren[At];
    for (; !Next && At; At = Parents[At]) {
      --Depths[ClassOf(Nodes[At])];
      Next = Siblings[At];
    }
    At = Next;
  }

  for (size_t I = 1; I < Classes.size(); I += 2)
    if (Classes[I].Count)
      Result.Types[G.Strings[I / 2]] = Classes[I];
  return Result;
}

} // namespace seedpoint::tool::heap
