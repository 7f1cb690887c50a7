#include "heap/WordMapPool.h"

namespace seedpoint {

/// The maps that one word of the free bitmap stands for.
static constexpr size_t GroupBytes = 64 * sizeof(WordMap);

void WordMapPool::grow() {
  size_t Open = Free.size() * GroupBytes;
  size_t More = least(greatest(Open, 4 * GroupBytes), ChunkBytes);
  uintptr_t Start = addressOf(Maps) + Open;
  if (!Range->open(Start, More)) {
    releaseSpareMemory();
    SP_CHECK(Range->open(Start, More), "out of memory for a table of %zu bytes",
             More);
  }
  // Marking reads the maps at random, so small pages would miss the TLB.
  if (Open >= 2 * ChunkBytes)
    preferHugePages(Start, More);
  for (size_t I = 0; I < More / GroupBytes; ++I)
    Free.push(~uint64_t(0));
}

WordMap *WordMapPool::take() {
  size_t Total = 64 * Free.size();
  Lowest = findBit(Free.begin(), Lowest, Total, true);
  if (Lowest == Total)
    grow();
  clearBit(Free.begin(), Lowest);
  Peak = greatest(Peak, ++InUse);
  return &(Maps[Lowest] = {});
}

void WordMapPool::release(WordMap *&Map) {
  if (!Map)
    return;
  size_t Index = Map - Maps;
  SP_ASSERT(Index < 64 * Free.size() && !testBit(Free.begin(), Index));
  setBit(Free.begin(), Index);
  Lowest = least(Lowest, Index);
  --InUse;
  Map = nullptr;
}

void WordMapPool::trim() {
  if ((Peak - InUse) * sizeof(WordMap) < ChunkBytes || InUse > Peak / 3 * 2)
    return;
  Peak = InUse;
  for (size_t First = 0, End; First < Free.size(); First = End + 1) {
    for (End = First; End < Free.size() && !~Free[End];)
      ++End;
    discardWholePages(addressOf(Maps) + First * GroupBytes,
                      addressOf(Maps) + End * GroupBytes);
  }
}

} // namespace seedpoint
