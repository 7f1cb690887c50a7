#include "base/Random.h"
#include "schedule/Exhaustive.h"
#include "schedule/Guided.h"
#include "schedule/Schedule.h"

#include <seedpoint/schedule.h>

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <thread>
#include <utility>

using namespace seedpoint;
using namespace seedpoint::schedule;
using Numbers = std::vector<uint64_t>;

namespace {

/// Runs Body on a thread whose counters are new, under these settings.
void under(std::vector<std::string> Variables,
           const std::function<void()> &Body) {
  std::vector<char *> Environment;
  Environment.reserve(Variables.size() + 1);
  for (std::string &Variable : Variables)
    Environment.push_back(Variable.insert(0, "SEEDPOINT_").data());
  Environment.push_back(nullptr);
  TheSchedule.Active = readSettings(Environment.data());
  if (!std::exchange(TheSchedule.Counting, true))
    attachMainThread();
  std::thread([&] {
    attachThread(0);
    Body();
  }).join();
}

/// The safepoints that collect, among so many at one site.
Numbers chosen(const std::vector<std::string> &Variables, uint64_t Count) {
  Numbers Result;
  under(Variables, [&] {
    for (uint64_t N = 1; N <= Count; ++N)
      if (sp_schedule_poll())
        Result.push_back(N);
  });
  return Result;
}

TEST(Uniform, FollowsTheDocumentedFormula) {
  EXPECT_EQ(chosen({"SEED=1"}, 104), (Numbers{28, 31, 51, 90, 92, 104}));
  // So low a rate leaves gaps longer than the policy looks ahead.
  Numbers Expected;
  for (uint64_t N = 1; N <= 100000; ++N)
    if (splitmix64(splitmix64(77) ^ N) < UINT64_MAX / 2000)
      Expected.push_back(N);
  EXPECT_EQ(chosen({"SEED=77", "RATE=0.0005"}, 100000), Expected);
}

TEST(Uniform, MeasuredRatesMatch) {
  constexpr double Count = 100000;
  for (double Rate : {0.001, 0.05, 0.5, 0.9}) {
    Numbers Got = chosen({"SEED=5", "RATE=" + std::to_string(Rate)}, Count);
    EXPECT_NEAR(Got.size(), Rate * Count,
                4 * std::sqrt(Count * Rate * (1 - Rate)));
  }
}

class EachPolicy : public testing::TestWithParam<const char *> {};
INSTANTIATE_TEST_SUITE_P(, EachPolicy,
                         testing::Values("POLICY=uniform", "POLICY=guided"));

TEST_P(EachPolicy, RatesZeroAndOneMeanNeverAndAlways) {
  EXPECT_EQ(chosen({GetParam(), "SEED=3", "RATE=0"}, 5000).size(), 0);
  EXPECT_EQ(chosen({GetParam(), "SEED=3", "RATE=1"}, 5000).size(), 5000);
}

TEST_P(EachPolicy, OneSeedRepeatsAndItsNeighboursDiffer) {
  Numbers First = chosen({GetParam(), "SEED=41"}, 100000);
  EXPECT_GT(First.size(), 20);
  EXPECT_EQ(chosen({GetParam(), "SEED=41"}, 100000), First);
  EXPECT_NE(chosen({GetParam(), "SEED=40"}, 100000), First);
  EXPECT_NE(chosen({GetParam(), "SEED=42"}, 100000), First);
}

TEST(Pace, SpacesCollectionsAndKeepsTheNumbering) {
  Numbers Got;
  under({"SEED=1", "RATE=1", "PACE=1k"}, [&] {
    for (uint64_t N = 1; N <= 35; ++N) {
      sp_schedule_allocated(100);
      if (sp_schedule_poll())
        Got.push_back(Current->Safepoints.get());
    }
  });
  EXPECT_EQ(Got, (Numbers{11, 22, 33}));
}

TEST(Explicit, OverridesASeedAndGoesByThread) {
  EXPECT_EQ(chosen({"SEED=1", "RATE=1", "AT=90,t1:5,17:full,t0:3"}, 100),
            (Numbers{3, 17, 90}));
}

TEST(Exhaustive, TheRunsCoverEverySafepointAndEveryGap) {
  constexpr uint64_t Count = 3000;
  for (uint64_t Runs : {1, 2, 3, 8, 40}) {
    std::vector<int> Fulls(Count + 1), Gaps(Count + 1);
    for (uint64_t Run = 1; Run <= Runs; ++Run)
      under({"SEED=1", "POLICY=exhaustive",
             "SHARE=" + std::to_string(Run) + "/" + std::to_string(Runs)},
            [&] {
              for (uint64_t N = 1, Before = 0; N <= Count; ++N) {
                int Answer = sp_schedule_poll();
                Fulls[N] += Answer == SP_SCHEDULE_FULL;
                Gaps[N] += Answer && (Before || N == 1);
                Before = Answer;
              }
            });
    for (uint64_t N = 1; N <= Count; ++N)
      ASSERT_TRUE(Fulls[N] && Gaps[N]) << N << " of " << Runs << " runs";
  }
}

TEST(Exhaustive, SharesAreEven) {
  constexpr uint64_t Runs = 7, Count = 100000;
  uint64_t Owned[Runs] = {};
  for (uint64_t N = 1; N <= Count; ++N)
    ++Owned[ownerOfSafepoint(N, Runs)];
  for (uint64_t Each : Owned)
    EXPECT_NEAR(Each, double(Count) / Runs, 64);
  EXPECT_LT(ownerOfSafepoint(UINT64_MAX, 1ULL << 32), 1ULL << 32);
}

TEST(Guided, CollectsOnVisitNWithProbabilityFourOverN) {
  constexpr int Trials = 20000;
  std::vector<int> Hits(1001);
  for (uint64_t Seed = 0; Seed < Trials; ++Seed)
    for (uint64_t Visit = 1; Visit < Hits.size();
         Visit = nextGuidedVisit(Visit, drawFor(Seed, Visit)))
      ++Hits[Visit];
  for (int Visit : {1, 2, 3, 4})
    EXPECT_EQ(Hits[Visit], Trials);
  for (int Visit : {5, 6, 10, 40, 200, 1000}) {
    double Mean = 4.0 * Trials / Visit;
    EXPECT_NEAR(Hits[Visit], Mean, 4 * std::sqrt(Mean) + Mean / 16) << Visit;
  }
}

TEST(Guided, SampledContextsCollectAsOftenAsCountedOnes) {
  constexpr int Seeds = 40;
  constexpr uint64_t From = 4 * ExactVisits, To = 32 * From;
  int Hits[2] = {};
  for (int Seed = 1; Seed <= Seeds; ++Seed)
    under({"SEED=" + std::to_string(Seed), "POLICY=guided"}, [&] {
      // One loop, so a regular gap between samples would miss one of them.
      for (uint64_t Visit = 1; Visit < To; ++Visit) {
        Hits[0] += sp_schedule_poll_at(0) && Visit >= From;
        Hits[1] += sp_schedule_poll_at(1) && Visit >= From;
      }
    });
  double Mean = Seeds * CertainVisits * std::log(double(To) / From);
  for (int Count : Hits)
    EXPECT_NEAR(Count, Mean, 4 * std::sqrt(Mean));
}

TEST(Guided, GapsNeverOverflow) {
  for (uint64_t Visit : {4ULL, 1ULL << 40, 1ULL << 61})
    for (uint64_t Draw : {0ULL, 1ULL, ~0ULL})
      EXPECT_GT(nextGuidedVisit(Visit, Draw), Visit);
}

TEST(Guided, SeedsVaryTheKindWithinABudget) {
  int Counts[5] = {};
  for (uint64_t Seed = 1; Seed <= 24; ++Seed) {
    for (uint64_t Visit = 1; Visit < 20; ++Visit) {
      ++Counts[unsigned(guidedKind({Seed, Visit, Visit, 0}))];
      Kind Broke = guidedKind({Seed, Visit, Visit, 1 << 30});
      EXPECT_EQ(guidedCost(Broke, 1000), 0);
    }
  }
  EXPECT_EQ(Counts[unsigned(Kind::None)], 0);
  for (Kind What : {Kind::Minor, Kind::Full, Kind::Promote, Kind::Keep})
    EXPECT_GT(Counts[unsigned(What)], 24);
}

TEST(Guided, EachNamedSiteIsNewOnceHoweverManyThereAre) {
  under({"SEED=1", "POLICY=guided"}, [] {
    int Late = 0;
    for (int Round = 1; Round <= 5; ++Round)
      for (uint64_t Site = 0; Site < 3000; ++Site) {
        bool Collects = sp_schedule_poll_at(Site);
        ASSERT_TRUE(Collects || Round == 5);
        Late += Collects && Round == 5;
      }
    EXPECT_NEAR(Late, 3000 * 4 / 5.0, 200);
  });
}

} // namespace
