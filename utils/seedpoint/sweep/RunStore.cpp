#include "sweep/RunStore.h"

#include "report/Json.h"

namespace seedpoint::tool {

RunStore::RunStore(size_t Cases, uint64_t RunsPerCase)
    : RunsPerCase(RunsPerCase), RanksUsed(Cases) {}

void RunStore::store(size_t Case, uint64_t Rank, const Run &R) {
  const std::string Text = encodeRun(R);
  const std::lock_guard Lock(Mutex);
  const Extent Place = {End, Text.size()};
  try {
    if (!Index) {
      Records = openScratchFile();
      Index = openScratchFile();
    }
    writeAt(Records, Text, End);
    writeAt(Index, {reinterpret_cast<const char *>(&Place), sizeof Place},
            indexOffset(Case, Rank));
    End += Text.size();
  } catch (const std::runtime_error &) {
    InMemory[indexOffset(Case, Rank)] = Text;
  }
  RanksUsed[Case] = std::max(RanksUsed[Case], Rank + 1);
}

void RunStore::forEach(const RunVisitor &Visit) const {
  for (size_t Case = 0; Case < RanksUsed.size(); ++Case) {
    for (uint64_t Rank = 0; Rank < RanksUsed[Case]; ++Rank) {
      if (const auto Kept = InMemory.find(indexOffset(Case, Rank));
          Kept != InMemory.end()) {
        Visit(decodeRun(Kept->second));
        continue;
      }
      if (!Index)
        continue;
      Extent Place = {};
      readAt(Index, sizeof Place, indexOffset(Case, Rank))
          .copy(reinterpret_cast<char *>(&Place), sizeof Place);
      if (Place.Size)
        Visit(decodeRun(readAt(Records, Place.Size, Place.Offset)));
    }
  }
}

} // namespace seedpoint::tool
