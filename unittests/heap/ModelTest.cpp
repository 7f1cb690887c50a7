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

static bool hasSeenEveryState(const Model &Graph) {
  return Graph.WeaksCleared && Graph.EphemeronsCleared &&
         Graph.EphemeronsKept && Graph.StepsMarking > 1000 &&
         (!seedpoint::TheHeap.ReusesHoles ||
          (Graph.StepsBornOld && Graph.StepsWithHoles > 1000));
}

static void compareWithPlainGraph(bool Interior, bool Unions = false) {
  uint64_t Seed = setting("MODEL_SEED", 1);
  std::printf("MODEL_SEED=%lu\n", Seed);
  uint64_t MovedBefore = stats().objects_moved;
  Model Graph(Seed);
  Graph.MakesInteriorPointers = Interior;
  Graph.MakesUnions = Unions;
  seedpoint::TheHeap.forgetInteriorSlots();
  for (uint64_t Left = setting("MODEL_OPERATIONS", 100000); Left; --Left)
    Graph.step();
  // The pacer decides when each state comes, so a short run waits for them.
  for (int Left = 1000000; Left && !hasSeenEveryState(Graph); --Left)
    Graph.step();
  Graph.collectAndCompare(SP_FULL);
  std::printf("steps while marking: %lu, born old: %lu, with holes: %lu\n",
              Graph.StepsMarking, Graph.StepsBornOld, Graph.StepsWithHoles);
  EXPECT_TRUE(hasSeenEveryState(Graph));
  EXPECT_GT(stats().objects_moved, MovedBefore + 1000);
}

TEST(Model, HeapMatchesPlainGraph) { compareWithPlainGraph(false); }

TEST(Model, InteriorPointersFollowTheirObjects) { compareWithPlainGraph(true); }

TEST(Model, UnionsKeepReferencesAndNumbers) {
  compareWithPlainGraph(false, /*Unions=*/true);
}
