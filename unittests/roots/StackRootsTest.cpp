#include "roots/StackRoots.h"
#include "Frames.h"
#include "MapWriter.h"
#include "roots/Code.h"
#include "roots/Registry.h"
#include "roots/Sites.h"
#include "roots/ThreadLocalRoots.h"

#include <gtest/gtest.h>

#include <csignal>
#include <numeric>
#include <random>
#include <set>
#include <thread>

using namespace seedpoint;

namespace {

const sp_layout OneRef = {8, 1, 0, nullptr, 0};

class Roots : public testing::Test {
protected:
  void SetUp() override { Stack.attach(); }
  void TearDown() override {
    Stack.detach();
    removeCode(&Code);
  }

  /// Gives a function of Frames.h one record, in which every root is live.
  void map(FrameFunction *Function, const std::vector<Numbers> &List,
           int Skew = 0, bool Partial = false) {
    Numbers Live(List.size());
    std::iota(Live.begin(), Live.end(), 0);
    uint64_t Delta =
        plainFrameReturn - reinterpret_cast<const char *>(plainFrame);
    Writer.addFunction(reinterpret_cast<intptr_t>(Function) -
                           reinterpret_cast<intptr_t>(Maps) -
                           Writer.Bytes.size(),
                       List, {{Delta + Skew, Live}}, Partial);
  }

  void add() {
    std::ranges::copy(Writer.Bytes, Maps);
    Code.abi = SP_ABI_VERSION;
    Code.map_format = SP_MAPS_SEEDPOINT;
    Code.maps = Maps;
    Code.maps_size = Writer.Bytes.size();
    addCode(Code);
  }

  using Visit = std::function<bool(uintptr_t *, unsigned)>;

  [[gnu::noinline]] void scan(StackScan Mode, const Visit &Body) {
    Frame Top;
    captureFrame(Top);
    RootLambda Visitor(Body);
    Stack.scan(Top, Mode, Visitor);
  }

  size_t countSlots(StackScan Mode = StackScan::Minor) {
    size_t Count = 0;
    scan(Mode, [&](uintptr_t *, unsigned) { return ++Count == 0; });
    return Count;
  }

  void scanIn(FrameFunction *Function) {
    inFrame(Function, [&](uintptr_t *) { countSlots(); });
  }

  /// Static, to be within 2 GiB of the code.
  static inline uint8_t Maps[256];
  MapWriter Writer;
  sp_code Code = {};
  StackRoots Stack;
};

TEST_F(Roots, VisitsEveryFormAndMovesDerivedPointers) {
  map(plainFrame, {{place(0)},
                   {place(0)},
                   {place(1, SP_SLOT_VALUE)},
                   {SP_MAP_DERIVED, place(0), place(2)},
                   {SP_MAP_DERIVED, place(0), place(2)},
                   {SP_MAP_REGION, place(4), 1, 1, 2, 2 << 2},
                   {SP_MAP_SHARED_REGION, place(9), 1, 0, 1, SP_SLOT_VALUE},
                   {SP_MAP_CHAIN, place(10)},
                   {place(11)}});
  add();
  inFrame(plainFrame, [&](uintptr_t *Words) {
    std::iota(Words, Words + FrameWords, 100);
    sp_frame_node Last = {nullptr, Words + 12, 2, &OneRef};
    sp_frame_node First = {&Last, Words + 15, 1, &OneRef};
    Words[10] = reinterpret_cast<uintptr_t>(&First);
    Words[11] = 0;
    inFrame(realignedFrame, [&](uintptr_t *) {
      scan(StackScan::Full, [](uintptr_t *Slot, unsigned Kind) {
        *Slot += Kind == SP_SLOT_REF ? 1000 : 2000;
        return false;
      });
    });
    Words[10] = 0;
    EXPECT_EQ(Numbers(Words, Words + FrameWords),
              (Numbers{1100, 2101, 1102, 103, 104, 1105, 106, 1107, 108, 2109,
                       0, 0, 1112, 1113, 114, 1115}));
  });
}

/// Word 0 is the mark, 1 a private slot and 2 a shared one. A slot's value is
/// how many more collections its object stays young for, plus one.
class Marks : public Roots {
protected:
  void SetUp() override {
    Roots::SetUp();
    map(plainFrame, {{SP_MAP_MARK, place(0)}, {place(1)}});
    map(otherFrame, {{SP_MAP_MARK, place(0)},
                     {place(1)},
                     {SP_MAP_SHARED_REGION, place(2), 1, 0, 1, 0}});
    add();
  }

  void call(bool Shared, uintptr_t Value, const std::function<void()> &Body) {
    inFrame(Shared ? otherFrame : plainFrame, [&](uintptr_t *Words) {
      Words[0] = Words[2] = 0;
      Words[1] = Value;
      Frames.emplace_back(Words, Shared);
      Body();
      Frames.pop_back();
    });
  }

  void descend(unsigned Depth, const std::function<void()> &Body) {
    if (Depth == 0)
      return Body();
    call(false, 1, [&] { descend(Depth - 1, Body); });
  }

  void collectAndCheck(StackScan Mode) {
    std::set<uintptr_t *> Needed;
    for (auto [Words, Shared] : Frames)
      for (uintptr_t *Slot : {Words + 1, Words + 2})
        if (*Slot > (Mode == StackScan::Minor ? 1 : 0))
          Needed.insert(Slot);
    scan(Mode, [&](uintptr_t *Slot, unsigned) {
      Needed.erase(Slot);
      *Slot -= *Slot > 1 && Mode != StackScan::Inspect;
      return *Slot > 1 && Mode != StackScan::Inspect;
    });
    ASSERT_EQ(Needed.size(), 0u);
  }

  void play(std::mt19937 &Random, unsigned &Steps) {
    while (Steps && !HasFailure()) {
      --Steps;
      unsigned Choice = Random() % 16;
      if (Choice < 4 && Frames.size() < 60)
        call(Choice == 0, 1 + Random() % 4, [&] { play(Random, Steps); });
      else if (Frames.empty())
        continue;
      else if (Choice < 7)
        return;
      else if (auto [Words, Shared] = Frames[Random() % Frames.size()];
               Choice < 9)
        Words[2] = Shared ? 3 : 0;
      else if (Choice == 9) // The youngest frame runs on, to another call.
        Frames.back().first[0] = 0, Frames.back().first[1] = 3;
      else
        collectAndCheck(Choice == 10   ? StackScan::Full
                        : Choice == 11 ? StackScan::Inspect
                                       : StackScan::Minor);
    }
  }

  std::vector<std::pair<uintptr_t *, bool>> Frames;
};

TEST_F(Marks, SpareAMinorTheFramesThatHaveNotChanged) {
  descend(500, [&] {
    EXPECT_EQ(countSlots(), 500u);
    EXPECT_EQ(countSlots(), 0u);
    descend(3, [&] { EXPECT_EQ(countSlots(), 3u); });
    EXPECT_EQ(countSlots(StackScan::Full), 500u);
    EXPECT_EQ(countSlots(StackScan::Inspect), 500u);
    EXPECT_EQ(countSlots(), 0u);
  });
}

TEST_F(Marks, NeverHideAYoungObject) {
  for (unsigned Seed = 1; Seed <= 10; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    std::mt19937 Random(Seed);
    for (unsigned Steps = 1000; Steps && !HasFailure();)
      play(Random, Steps);
  }
}

TEST_F(Marks, SurviveAHandlerOnAnotherStack) {
  static std::function<void()> InHandler;
  InHandler = [&] {
    Frame Top;
    captureFrame(Top);
    EXPECT_TRUE(Stack.isInSignalHandler(Top));
    call(true, 3, [&] { collectAndCheck(StackScan::Minor); });
  };
  // Above the frames that it interrupts, so that addresses mislead.
  char Memory[1 << 16];
  stack_t Alternate = {Memory, 0, sizeof Memory}, OldStack;
  sigaltstack(&Alternate, &OldStack);
  struct sigaction Action = {}, OldAction;
  Action.sa_handler = [](int) { InHandler(); };
  Action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &Action, &OldAction);
  call(true, 9, [&] {
    collectAndCheck(StackScan::Minor);
    raise(SIGUSR1);
    Frames[0].first[2] = 2;
    collectAndCheck(StackScan::Minor);
    EXPECT_EQ(Frames[0].first[1], 6u);
    Frame Top;
    captureFrame(Top);
    EXPECT_FALSE(Stack.isInSignalHandler(Top));
  });
  sigaction(SIGUSR1, &OldAction, nullptr);
  sigaltstack(&OldStack, nullptr);
}

TEST_F(Marks, WorkOnAnotherThread) {
  std::thread([&] {
    Stack.detach();
    Stack.attach();
    descend(5, [&] { EXPECT_EQ(countSlots(), 5u); });
  }).join();
}

TEST_F(Roots, ListsTheCompiledSites) {
  map(plainFrame, {{place(0)}});
  map(otherFrame, {{place(0)}, {SP_MAP_SITE}});
  add();
  Numbers Sites;
  forEachCompiledSite(
      [](uintptr_t PC, void *To) { static_cast<Numbers *>(To)->push_back(PC); },
      &Sites);
  EXPECT_EQ(Sites, Numbers{reinterpret_cast<uintptr_t>(otherFrameReturn)});
}

TEST_F(Roots, FindsGlobalsAndEachThreadsLocalsUntilRemoved) {
  static uintptr_t Global = 1;
  static thread_local uintptr_t Local = 2;
  const sp_global Globals[] = {
      {&Global, nullptr, &OneRef, "Global"},
      {nullptr, []() -> void * { return &Local; }, &OneRef, "Local"}};
  Code.globals = Globals;
  Code.global_count = 2;
  add();
  ThreadLocalRoots Mine;
  Mine.refresh();
  auto Sum = [&] {
    uintptr_t Total = 0;
    RootLambda Visitor(
        [&](uintptr_t *Slot, unsigned) { return (Total += *Slot) == 0; });
    TheCode.scanGlobals(/*YoungOnly=*/false, Visitor);
    std::thread([&] { Local = 40, Mine.scan(Visitor); }).join();
    return Total;
  };
  EXPECT_EQ(Sum(), 3u);
  removeCode(&Code);
  EXPECT_EQ(Sum(), 0u);
  Mine.detach();
}

TEST_F(Roots, PassesOverATailCall) {
  map(plainFrame, {{place(0)}}, 1, /*Partial=*/true);
  add();
  inFrame(plainFrame, [&](uintptr_t *Words) {
    Words[0] = 1;
    EXPECT_EQ(countSlots(), 0u);
  });
}

using RootsDeathTest = Roots;

TEST_F(RootsDeathTest, StopsAtACallWithNoRecord) {
  map(plainFrame, {}, 1);
  add();
  EXPECT_DEATH(scanIn(plainFrame), "has no stack-map record");
}

TEST_F(RootsDeathTest, StopsAtAFrameWithNoUnwindData) {
  EXPECT_DEATH(scanIn(frameWithoutUnwindData), "has no unwind data");
}

TEST_F(RootsDeathTest, StopsIfTheStackIsNotTheThreads) {
  EXPECT_DEATH(std::thread([&] { countSlots(); }).join(),
               "is not the thread's base");
}

TEST_F(RootsDeathTest, StopsIfMapsComeAfterACollectionThatNeededThem) {
  map(plainFrame, {});
  EXPECT_DEATH((scanIn(plainFrame), add()), "before its stack maps were");
}

TEST_F(RootsDeathTest, RefusesCorruptMaps) {
  map(plainFrame, {{place(0)}});
  EXPECT_DEATH((++Writer.Bytes.back(), add()), "its check byte is wrong");
  EXPECT_DEATH((Writer.Bytes[0] ^= 1, add()), "no unwind data begins there");
  EXPECT_DEATH((map(otherFrame, {}, 99), add()), "a record past its end");
  EXPECT_DEATH((map(plainFrame, {}), add()), "has two stack maps");
}

TEST_F(RootsDeathTest, RefusesBadDescriptions) {
  EXPECT_DEATH(addCode(Code), "has ABI version 0, but this runtime has");
  Code.abi = SP_ABI_VERSION;
  EXPECT_DEATH(addCode(Code), "map_format is 0");
  EXPECT_DEATH((add(), add()), "was added already");
  EXPECT_DEATH(sp_code_remove(&Code), "was not added");
  const uint32_t Orphan[] = {4, 99};
  Code.eh_frame = Orphan;
  Code.eh_frame_size = sizeof Orphan;
  EXPECT_DEATH(add(), "eh_frame is corrupt");
}

} // namespace
