// The work of one pause is bounded. These tests count it, and read no clock.
#include "Sandbox.h"

#include <gtest/gtest.h>

using namespace heaptest;

namespace {

/// Every other object is kept, in a heap that takes many slices to mark.
TEST(Pauses, MinorsCopyLittleAndFindTheirPagesReady) {
  Sandbox Box;
  Pacer &Pace = Box.Collector.Pace;
  Pace.start({.Headroom = 1000, .SliceWork = 1000});
  Box.Roots[0] = Box.list(400000);
  Box.collect(Kind::Full);
  for (int Period = 0; Period < 10; ++Period) {
    for (bool Keep = false; Pace.budget() > 1024; Keep = !Keep) {
      Pair **Array = Box.make<Pair *>(RefsType, 30);
      Array[0] = Box.Roots[1];
      if (Keep)
        Box.Roots[1] = reinterpret_cast<Pair *>(Array);
    }
    Box.Buffer.seal(Box.H);
    size_t Ready = Box.H.Supply.idleBlocks() * BlockBytes;
    CollectionPlan Plan = Box.Collector.planForPressure(Kind::None, 0);
    uint64_t Copied = Box.Collector.run(Plan).SurvivorBytes;
    // The first few show the pacer what survives.
    if (Period < 4)
      continue;
    EXPECT_GT(Copied, MiB) << Period;
    EXPECT_LT(Copied, 6 * MiB) << Period;
    EXPECT_GT(Ready, Copied / 16 * 15) << Period;
  }
}

TEST(Pauses, OnlyARepeatedLargeObjectPaysForAWholeMarking) {
  constexpr uint64_t Objects = 100000, Large = 64 * MiB;
  Sandbox Box;
  Pacer &Pace = Box.Collector.Pace;
  Pace.start({.SliceWork = 1000});
  Box.Roots[0] = Box.list(Objects);
  Box.collect(Kind::Full);
  Pace.noteLargeObject(Large / 2);
  EXPECT_LT(Pace.sliceWork(Large), Objects / 4);
  Pace.noteLargeObject(Large);
  EXPECT_GE(Pace.sliceWork(Large), Objects - 1);
}

/// Each pair's right side is a weak reference to its left. The list is then
/// cut.
TEST(Pauses, LiveWeakReferencesAreNotLeftToTheLastSlice) {
  Sandbox Box;
  Box.Roots[0] = Box.list(20000);
  for (Pair *P = Box.Roots[0]; P; P = P->Left) {
    P->Right = Box.make<Pair>(WeakType, 0);
    wordAt(bits(P->Right))[KeyWord] = bits(P->Left);
  }
  EXPECT_EQ(Box.collect(Kind::Full).ObjectsMoved, 40000U);
  Pair *Cut = Box.Roots[0];
  while (Cut->Value > 100)
    Cut = Cut->Left;
  Cut->Left = nullptr;
  Box.beginMarking();
  for (bool Ended = false; !Ended;) {
    uint64_t Before = Box.Marks.workDone();
    Ended = Box.slice(1000);
    ASSERT_LT(Box.Marks.workDone() - Before, 1500U);
  }
  for (Pair *P = Box.Roots[0]; P; P = P->Left)
    ASSERT_EQ(wordAt(bits(P->Right))[KeyWord], bits(P->Left));
}

} // namespace
