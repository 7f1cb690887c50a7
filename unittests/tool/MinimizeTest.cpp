#include "shrink/Minimize.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>
#include <set>

using namespace seedpoint::tool;

namespace {

constexpr uint64_t Unlimited = UINT64_MAX;

TEST(Minimize, FindsTheNeededItemsInLogarithmicTrials) {
  for (uint64_t Seed = 1; Seed <= 200; ++Seed) {
    SCOPED_TRACE(testing::Message() << "seed " << Seed);
    std::mt19937_64 Random(Seed);
    const size_t Size = 1 + Random() % 2000;
    std::set<size_t> Needed;
    for (uint64_t I = 0; I < Seed % 4; ++I)
      Needed.insert(Random() % Size);

    size_t Trials = 0;
    const auto Fails = [&](const Subset &Items) {
      ++Trials;
      return std::includes(Items.begin(), Items.end(), Needed.begin(),
                           Needed.end());
    };
    const Minimized Result = minimize(Size, Fails, Unlimited);
    EXPECT_EQ(Result.Kept, Subset(Needed.begin(), Needed.end()));
    EXPECT_TRUE(Result.Minimal);
    EXPECT_LE(Trials, 1 + Needed.size() * (std::bit_width(Size) + 2));
  }
}

// One collection can hide what another exposes, so failing is not monotone.
TEST(Minimize, AlwaysEndsOnASubsetThatFails) {
  for (uint64_t Seed = 1; Seed <= 200; ++Seed) {
    SCOPED_TRACE(testing::Message() << "seed " << Seed);
    const size_t Size = 1 + Seed % 40;
    const auto Fails = [&](const Subset &Items) {
      uint64_t Bits = 0;
      for (const size_t Item : Items)
        Bits |= uint64_t(1) << Item;
      return Items.size() == Size ||
             std::mt19937_64(Bits * 201 + Seed)() % 4 == 0;
    };
    const Minimized Result = minimize(Size, Fails, Seed % 2 ? Unlimited : 5);
    EXPECT_TRUE(Fails(Result.Kept));
    EXPECT_TRUE(Result.Minimal || Seed % 2 == 0);
    for (size_t I = 0; Result.Minimal && I < Result.Kept.size(); ++I) {
      Subset Fewer = Result.Kept;
      Fewer.erase(Fewer.begin() + I);
      EXPECT_FALSE(Fails(Fewer));
    }
  }
}

} // namespace
