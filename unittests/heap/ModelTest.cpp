// MODEL_SEED and MODEL_OPERATIONS choose another or a longer run.
#include "Model.h"

#include "heap/Heap.h"

#include <cstdio>
#include <cstdlib>
#include <gtest/gtest.h>

using namespace heaptest;

static uint64_t setting(const char *Name, uint64_t Default) {
  const char *Text = std::getenv(Name);
  return Text ? std::strtoull(Text, nullptr, 10) : Default;
}

static void compareWithPlainGraph(bool Interior, bool Unions = false) {
  uint64_t Seed = setting("MODEL_SEED", 1);
  std::printf("MODEL_SEED=%lu\n", Seed);
  uint64_t MovedBefore = stats().objects_moved;
  Model Graph(Seed);
  Graph.MakesInteriorPointers = Interior;
  Graph.MakesUnions = Unions;
  seedpoint::TheHeap.forgetInteriorSlots();
  for (uint64_t Left = setting("MODEL_OPERATIONS", 200000); Left; --Left)
    Graph.step();
  Graph.collectAndCompare(SP_FULL);
  EXPECT_GT(stats().objects_moved, MovedBefore + 1000);
  EXPECT_GT(Graph.WeaksCleared, 0U);
  EXPECT_GT(Graph.EphemeronsCleared, 0U);
  EXPECT_GT(Graph.EphemeronsKept, 0U);
  std::printf("steps while marking: %lu, born old: %lu, with holes: %lu\n",
              Graph.StepsMarking, Graph.StepsBornOld, Graph.StepsWithHoles);
  EXPECT_GT(Graph.StepsMarking, 1000U);
  if (seedpoint::TheHeap.ReusesHoles) {
    EXPECT_GT(Graph.StepsBornOld, 0U);
    EXPECT_GT(Graph.StepsWithHoles, 1000U);
  }
}

TEST(Model, HeapMatchesPlainGraph) { compareWithPlainGraph(false); }

TEST(Model, InteriorPointersFollowTheirObjects) { compareWithPlainGraph(true); }

TEST(Model, UnionsKeepReferencesAndNumbers) {
  compareWithPlainGraph(false, /*Unions=*/true);
}
