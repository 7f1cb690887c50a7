#include "unwind/CodeRanges.h"

#include "base/Random.h"

#include <gtest/gtest.h>

using namespace seedpoint;

TEST(CodeRanges, AgreesWithAPlainTable) {
  constexpr uint64_t Seed = 1, Places = 600, Size = 64;
  SCOPED_TRACE(Seed);
  // Each owner has every hundredth place, and half of each place is code.
  bool Present[Places] = {};
  CodeRanges Ranges;
  for (uint64_t Step = 0; Step < 1000; ++Step) {
    uint64_t Place = splitmix64(Seed + Step) % Places;
    const void *Owner = &Present[Place % 100];
    if (Present[Place]) {
      RetainedCode Bounds = Ranges.removeOwner(Owner);
      EXPECT_TRUE(Bounds.Begin <= Place * Size && Place * Size < Bounds.End);
      for (uint64_t Same = Place % 100; Same < Places; Same += 100)
        Present[Same] = false;
    } else {
      Ranges.add({Place * Size, Place * Size + Size / 2, nullptr, Owner});
      Present[Place] = true;
    }
    for (uint64_t Each = Step % 7; Each < Places; Each += 7) {
      ASSERT_EQ(Ranges.find(Each * Size) != nullptr, Present[Each]);
      ASSERT_FALSE(Ranges.find(Each * Size + Size / 2));
    }
  }
}
