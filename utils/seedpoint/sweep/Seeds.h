// Which seeds a sweep runs, and in which shard.
#ifndef SEEDPOINT_SWEEP_SEEDS_H
#define SEEDPOINT_SWEEP_SEEDS_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seedpoint::tool {

/// The most runs that one sweep may hold, over all its shards.
constexpr uint64_t MaxRuns = uint64_t(1) << 32;

uint64_t parseSeed(std::string_view Text);

/// Distinct seeds in ascending order, kept as ranges.
class SeedSet {
public:
  /// Reads a list such as "1-8,40".
  static SeedSet parse(std::string_view List);

  /// Adds seeds, none of which may start below a range already here.
  void append(uint64_t First, uint64_t Last);

  uint64_t size() const { return Size; }
  size_t rangeCount() const { return Ranges.size(); }
  uint64_t operator[](uint64_t Index) const;
  /// The index of a seed, if it is here.
  std::optional<uint64_t> find(uint64_t Seed) const;
  std::string str() const;

private:
  struct Range {
    uint64_t First;
    uint64_t Last;
    uint64_t Index; // of First, in the whole set
  };
  std::vector<Range> Ranges;
  uint64_t Size = 0;
};

struct Shard {
  uint32_t Index = 1;
  uint32_t Count = 1;

  /// Reads "K/N".
  static Shard parse(std::string_view Text);

  /// The shard that a key belongs to. It depends on no other key.
  uint32_t ownerOf(std::string_view Key) const;
  bool owns(std::string_view Key) const { return ownerOf(Key) == Index; }
};

} // namespace seedpoint::tool

#endif
