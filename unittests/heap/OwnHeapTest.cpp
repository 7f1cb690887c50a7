// Each test here has a heap of its own, with no threads and plain roots, and
// drives the parts of the collector one step at a time.
#include "Sandbox.h"

#include "base/Random.h"
#include "os/Helpers.h"

#include <atomic>
#include <gtest/gtest.h>
#include <unistd.h>
#include <utility>
#include <vector>

using namespace seedpoint;
using heaptest::bits;
using heaptest::Pair;
using heaptest::PairType;
using heaptest::RefsType;
using heaptest::Sandbox;

namespace {

Pair *last(Pair *List, size_t FromEnd = 0) {
  Pair *Ahead = List;
  for (size_t I = 0; I < FromEnd; ++I)
    Ahead = Ahead->Left;
  for (; Ahead->Left; Ahead = Ahead->Left)
    List = List->Left;
  return List;
}

TEST(OwnHeap, CollectingOneLeavesOthersAlone) {
  Sandbox One, Other;
  Pair *Moving = One.Roots[0] = One.list(100);
  Pair *Staying = Other.Roots[0] = Other.list(100);
  uint64_t ProcessMoves = heaptest::stats().objects_moved;
  EXPECT_EQ(One.collect(Kind::Full).ObjectsMoved, 100U);
  EXPECT_NE(One.Roots[0], Moving);
  EXPECT_EQ(last(One.Roots[0])->Value, 1U);
  EXPECT_EQ(Other.Roots[0], Staying);
  EXPECT_TRUE(Other.H.isYoung(bits(Staying)));
  EXPECT_EQ(heaptest::stats().objects_moved, ProcessMoves);
}

/// Marking has passed the head of a list, and not reached its end.
struct HalfMarked : testing::Test {
  HalfMarked() {
    Box.Roots[0] = Box.list(1000);
    Box.collect(Kind::Full);
    Box.beginMarking();
    EXPECT_FALSE(Box.slice(100));
    Head = Box.Roots[0];
    End = last(Head);
  }
  void cutOffTheEnd() { Box.store(last(Head, 1)->Left, nullptr); }

  Sandbox Box;
  Pair *Head, *End;
};

TEST_F(HalfMarked, BarrierKeepsAnObjectMovedBehindTheMarker) {
  Box.store(Head->Right, End);
  cutOffTheEnd();
  EXPECT_FALSE(Box.verify());
  Box.finishMarking(100);
  EXPECT_TRUE(Box.exists(End));
  EXPECT_FALSE(Box.verify());
}

TEST_F(HalfMarked, VerifierCatchesABarrierThatIgnoresOldObjects) {
  Head->Right = End;
  cutOffTheEnd();
  const detect::Violation *Found = Box.verify();
  ASSERT_TRUE(Found);
  EXPECT_EQ(Found->What, protocol::Fault::MissingBarrier);
  EXPECT_EQ(Found->SlotAddress, bits(&Head->Right));
  Box.finishMarking(100);
  EXPECT_FALSE(Box.exists(End));
}

TEST_F(HalfMarked, RootOrYoungObjectKeepsWhatItWasGivenMeanwhile) {
  Pair *Before = last(Head, 1);
  Box.Roots[1] = End;
  Box.Roots[2] = Box.pair(7, Before);
  cutOffTheEnd();
  cutOffTheEnd();
  Pair *Dead = last(Head);
  cutOffTheEnd();
  Box.finishMarking(100);
  EXPECT_TRUE(Box.exists(End) && Box.exists(Before));
  EXPECT_FALSE(Box.exists(Dead));
}

TEST_F(HalfMarked, NewLargeArrayIsLeftToTheMarker) {
  constexpr size_t Length = 10000;
  Pair **Array = Box.make<Pair *>(RefsType, Length);
  Box.Roots[1] = reinterpret_cast<Pair *>(Array);
  Pair *New = Array[0] = Box.pair(7);
  Array[Length - 1] = End;
  cutOffTheEnd();
  Box.collect(Kind::Minor);
  EXPECT_NE(Array[0], New);
  EXPECT_FALSE(Box.verify());
  EXPECT_GT(Box.finishMarking(100), 1U);
  EXPECT_TRUE(Box.exists(End));
  EXPECT_EQ(Array[0]->Value, 7U);
}

TEST(OwnHeap, SlicesAreBoundedEvenInALargeArray) {
  constexpr size_t Length = 200000;
  Sandbox Box;
  Pair **Array = Box.make<Pair *>(RefsType, Length);
  Box.Roots[0] = reinterpret_cast<Pair *>(Array);
  for (size_t I = 0; I < Length; ++I)
    Array[I] = Box.pair(I);
  Box.collect(Kind::Full);
  Box.beginMarking();
  for (uint64_t Before = 0; !Box.slice(2000); Before = Box.Marks.workDone())
    ASSERT_LT(Box.Marks.workDone() - Before, 3000U);
  EXPECT_EQ(Box.Marks.bytesTraced(), Length * (8 + 8 + sizeof(Pair)));
}

TEST(OwnHeap, DeepMarkStackSpillsAndLosesNothing) {
  constexpr size_t Length = 80, Wide = 4000;
  Sandbox Box;
  // Each array's last element is marked first, and is the next array.
  for (size_t I = 0; I < Length; ++I) {
    Pair **Array = Box.make<Pair *>(RefsType, Wide);
    for (size_t J = 0; J + 1 < Wide; ++J)
      Array[J] = Box.pair(J);
    Array[Wide - 1] = Box.Roots[0];
    Box.Roots[0] = reinterpret_cast<Pair *>(Array);
  }
  EXPECT_EQ(Box.collect(Kind::Full).ObjectsMoved, Length * Wide);
  EXPECT_FALSE(Box.verify());
}

TEST(OwnHeap, PromotionFillsHolesBeforeItTakesBlocks) {
  constexpr uint64_t Length = 20000;
  Sandbox Box;
  Box.Roots[0] = Box.list(2 * Length);
  Box.collect(Kind::Full);
  size_t Before = Box.H.blockBytes();
  for (Pair *P = Box.Roots[0]; P; P = P->Left)
    Box.store(P->Left, P->Left->Left);
  Box.beginMarking();
  EXPECT_GT(Box.finishMarking(1000), 10U);
  Box.Roots[1] = Box.list(Length);
  EXPECT_EQ(Box.collect(Kind::Promote).ObjectsMoved, Length);
  EXPECT_EQ(Box.H.blockBytes(), Before);
  EXPECT_FALSE(Box.verify());
}

TEST(OwnHeap, CompactionRevivesNothingThatAwaitedItsSweep) {
  Sandbox Box;
  Box.Roots[0] = Box.list(100);
  Box.collect(Kind::Full);
  Pair *Dead = std::exchange(last(Box.Roots[0], 50)->Left, nullptr);
  Box.beginMarking();
  Box.finishMarking(1000);
  ASSERT_TRUE(Box.H.blockOf(bits(Dead)).Unswept);
  Box.H.Ambiguous.noteRoots();
  Box.Ambiguous = Dead;
  EXPECT_EQ(Box.collect(Kind::Full).ObjectsMoved, 50U);
  EXPECT_FALSE(Box.verify());
}

void traceLeft(void *Object, size_t, sp_tracer *Tracer) {
  sp_trace_ref(Tracer, static_cast<void *>(&static_cast<Pair *>(Object)->Left));
}

/// A random graph of every kind of object, a third of which die.
void makeGraph(Sandbox &Box, bool Interior) {
  using heaptest::fixed;
  using heaptest::type;
  static constexpr sp_type Types[] = {
      PairType,
      PairType,
      PairType,
      type("Traced", fixed(sizeof(Pair), 0b10), {}, 8, traceLeft),
      type("Tagged", fixed(sizeof(Pair), 0b01, 0b10)),
      type("Aligned", fixed(sizeof(Pair), 0b11), {}, 64),
      type("Text", fixed(sizeof(Pair), 0b11), fixed(1))};
  constexpr size_t Count = 150000;
  if (Interior)
    Box.H.allowInteriorSlots();
  Pair **All = Box.make<Pair *>(RefsType, Count);
  Box.Roots[0] = reinterpret_cast<Pair *>(All);
  uint64_t Draws = 0;
  auto Below = [&](uint64_t Bound) { return splitmix64(++Draws) % Bound; };
  for (size_t I = 0; I < Count; ++I) {
    // The first half is plain, so that its blocks can move whole.
    All[I] = Box.make<Pair>(I < Count / 2 ? PairType
                                          : Types[Below(std::size(Types))],
                            Below(4096) ? Below(200) : 40000);
    All[I]->Value = I;
  }
  for (size_t I = 0; I < Count; ++I) {
    All[I]->Left =
        reinterpret_cast<Pair *>(bits(All[Below(Count)]) + (Interior ? 8 : 0));
    All[I]->Right = Below(2) ? All[Below(16)] : nullptr;
  }
  for (size_t I = Count / 4; I < Count; ++I)
    All[I] = Below(2) ? All[I] : nullptr;
}

/// Where each object is and what it holds, as distances from the heap's start.
std::vector<uint64_t> layoutAfterCompactions(uint64_t Threads, bool Interior) {
  Sandbox Box;
  Box.Collector.Pace.start({.Threads = Threads, .SmallestShared = 0});
  makeGraph(Box, Interior);
  std::vector<uint64_t> Layout;
  for (int Round = 0; Round < 2; ++Round) {
    Layout.push_back(Box.collect(Kind::Full).ObjectsMoved);
    EXPECT_GT(Layout.back(), 100000U);
    Layout.push_back(Box.Collector.Statistics.bytes_live);
    // This follows from the work that marking is thought to take.
    Box.Collector.Pace.noteLargeObject(1 << 30);
    Layout.push_back(Box.Collector.Pace.sliceWork(1 << 30));
  }
  EXPECT_FALSE(Box.verify());
  Box.H.forEachObject([&](Ref Object) {
    Layout.push_back(Object.address() - Box.H.base());
    for (size_t I = 0; I < 3; ++I) {
      uintptr_t Word = Object.words()[I];
      Layout.push_back(Box.H.contains(Word) ? Word - Box.H.base() : Word);
    }
  });
  return Layout;
}

TEST(OwnHeap, HelpersChangeNothingInACompaction) {
  for (bool Interior : {false, true})
    EXPECT_TRUE(layoutAfterCompactions(1, Interior) ==
                layoutAfterCompactions(4, Interior));
}

/// The arrays hold more references than the zones' queues can, and the traced
/// objects are enough to stop the helpers.
TEST(OwnHeap, HelpersLoseNothingWhenTheirQueuesOverflowOrTheyStop) {
  static constexpr sp_type Traced = heaptest::type(
      "Traced", heaptest::fixed(sizeof(Pair), 0b10), {}, 8, traceLeft);
  constexpr size_t Arrays = 500, Length = 2000, Pairs = Arrays * Length / 4;
  Sandbox Box;
  Box.Collector.Pace.start({.Threads = 2, .SmallestShared = 0});
  Pair **Top = Box.make<Pair *>(RefsType, Arrays);
  Box.Roots[0] = reinterpret_cast<Pair *>(Top);
  std::vector<Pair *> All(Pairs);
  for (size_t I = 0; I < Pairs; ++I)
    All[I] = Box.make<Pair>(I % 3 ? PairType : Traced, 0);
  for (size_t I = 0; I < Arrays; ++I) {
    Pair **Array = Box.make<Pair *>(RefsType, Length);
    Top[I] = reinterpret_cast<Pair *>(Array);
    for (size_t J = 0; J < Length; ++J)
      Array[J] = J % 4 ? All[J * 97] : All[(I * Length + J) / 4 * 7919 % Pairs];
  }
  EXPECT_EQ(Box.collect(Kind::Full).ObjectsMoved, 1 + Arrays + Pairs);
  EXPECT_FALSE(Box.verify());
}

extern "C" [[gnu::weak]] void __sanitizer_print_stack_trace(); // NOLINT

TEST(Helpers, EachRunsOnAThreadOfItsOwnAndHasEndedOnReturn) {
  std::atomic<int> Calls = 0, OnOtherThreads = 0;
  pid_t Caller = gettid();
  runWithHelpers(3, [&] {
    if (gettid() != Caller) {
      for (Backoff Pause; !Calls;)
        Pause.wait();
      ++OnOtherThreads;
    }
    ++Calls;
  });
  EXPECT_EQ(OnOtherThreads, __sanitizer_print_stack_trace ? 0 : 3);
  EXPECT_EQ(Calls, OnOtherThreads + 1);
}

#ifndef NDEBUG
TEST(OwnHeapDeathTest, InvariantsCatchAStrayMark) {
  Sandbox Box;
  Box.Roots[0] = Box.list(10);
  Box.collect(Kind::Full);
  Box.H.checkInvariants();
  Box.H.OldBlocks[0]->Marks->Bits[0] = 1;
  EXPECT_DEATH(Box.H.checkInvariants(), "assertion failed: Marked ==");
}
#endif

} // namespace
