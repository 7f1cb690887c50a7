#include "sweep/Seeds.h"

#include "support/Error.h"
#include "support/Text.h"

#include <algorithm>

namespace seedpoint::tool {

uint64_t parseSeed(std::string_view Text) {
  if (const auto Seed = parseDecimal(trim(Text)))
    return *Seed;
  fail("'{}' is not a seed: expected a decimal number from 0 to {}", Text,
       UINT64_MAX);
}

SeedSet SeedSet::parse(std::string_view List) {
  std::vector<std::pair<uint64_t, uint64_t>> Listed;
  for (const std::string_view Item : split(List, ',')) {
    const size_t Dash = Item.find('-', 1);
    const uint64_t First = parseSeed(Item.substr(0, Dash));
    const uint64_t Last = Dash == std::string_view::npos
                              ? First
                              : parseSeed(Item.substr(Dash + 1));
    if (Last < First)
      fail("the range '{}' runs backwards", Item);
    Listed.emplace_back(First, Last);
  }
  std::sort(Listed.begin(), Listed.end());
  SeedSet Set;
  for (const auto &[First, Last] : Listed) {
    Set.append(First, Last);
    // The first test catches the range whose size overflows.
    if (Last - First >= MaxRuns || Set.size() > MaxRuns)
      fail("'{}' is more than the limit of {}", List, counted(MaxRuns, "seed"));
  }
  return Set;
}

void SeedSet::append(uint64_t First, uint64_t Last) {
  if (Ranges.empty() || (First > 0 && First - 1 > Ranges.back().Last))
    Ranges.push_back({First, Last, Size});
  Range &Back = Ranges.back();
  Back.Last = std::max(Back.Last, Last);
  Size = Back.Index + (Back.Last - Back.First) + 1;
}

uint64_t SeedSet::operator[](uint64_t Index) const {
  const auto After =
      std::partition_point(Ranges.begin(), Ranges.end(),
                           [&](const Range &R) { return R.Index <= Index; });
  return After[-1].First + (Index - After[-1].Index);
}

std::optional<uint64_t> SeedSet::find(uint64_t Seed) const {
  const auto Holder =
      std::partition_point(Ranges.begin(), Ranges.end(),
                           [&](const Range &R) { return R.Last < Seed; });
  if (Holder == Ranges.end() || Seed < Holder->First)
    return std::nullopt;
  return Holder->Index + (Seed - Holder->First);
}

std::string SeedSet::str() const {
  Words Parts;
  for (const Range &R : Ranges)
    Parts.push_back(R.First == R.Last ? std::to_string(R.First)
                                      : fmt::format("{}-{}", R.First, R.Last));
  return join(Parts, ",");
}

Shard Shard::parse(std::string_view Text) {
  const auto Parts = split(Text, '/');
  const auto Index = parseDecimal(trim(Parts.front()));
  const auto Count = parseDecimal(trim(Parts.back()));
  if (Parts.size() != 2 || !Index || !Count || *Count > UINT32_MAX)
    fail("'{}' is not a shard: expected K/N, such as 2/4", Text);
  if (*Index < 1 || *Index > *Count)
    fail("there is no shard {}: shards count from 1 to N", Text);
  return {static_cast<uint32_t>(*Index), static_cast<uint32_t>(*Count)};
}

uint32_t Shard::ownerOf(std::string_view Key) const {
  uint32_t Hash = 0x811c9dc5; // 32-bit FNV-1a
  for (const unsigned char Byte : Key)
    Hash = (Hash ^ Byte) * 0x01000193;
  return 1 + Hash % Count;
}

} // namespace seedpoint::tool
