#include "unwind/Unwind.h"
#include "Frames.h"
#include "unwind/UnwindTables.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <sys/mman.h>
#include <thread>
#include <unwind.h>

extern "C" void __register_frame(void *);
extern "C" void __deregister_frame(void *);

using namespace seedpoint;

namespace {

#if defined(__x86_64__)
constexpr int FPColumn = 6, BPColumn = 3;
#else
constexpr int FPColumn = 29, BPColumn = 19;
#endif

using Walk = std::vector<std::array<uintptr_t, 4>>;

Walk walkFrom(Frame F, Step &End) {
  Walk Frames;
  do {
    Frames.push_back({F.PC, F.SP, F.FP, F.BP});
  } while ((End = stepFrame(F)) == Step::Caller);
  return Frames;
}

_Unwind_Reason_Code addSystemFrame(_Unwind_Context *Context, void *Frames) {
  if (_Unwind_GetIP(Context))
    static_cast<Walk *>(Frames)->push_back(
        {_Unwind_GetIP(Context), _Unwind_GetCFA(Context),
         _Unwind_GetGR(Context, FPColumn), _Unwind_GetGR(Context, BPColumn)});
  return _URC_NO_REASON;
}

/// The system unwinder must see the same four words in every caller.
[[gnu::noinline]] void expectAgreement() {
  Frame Here;
  captureFrame(Here);
  Walk Expected;
  _Unwind_Backtrace(addSystemFrame, &Expected);
  for (const char *Pass : {"cold", "cached"}) {
    Step End;
    Walk Actual = walkFrom(Here, End);
    ASSERT_GT(Actual.size(), 3u);
    ASSERT_GE(Expected.size(), Actual.size());
    EXPECT_EQ(End, Step::Outermost) << Pass;
    EXPECT_EQ(Walk(Actual.begin() + 1, Actual.end()),
              Walk(Expected.end() - Actual.size() + 1, Expected.end()))
        << Pass;
  }
}

[[gnu::noinline]] Step endOfWalk() {
  Frame Here;
  captureFrame(Here);
  Step End;
  walkFrom(Here, End);
  return End;
}

TEST(Unwind, AgreesWithTheSystemUnwinder) {
  for (FrameFunction *Outer : {plainFrame, realignedFrame, computedFrame})
    for (FrameFunction *Inner : {plainFrame, realignedFrame, computedFrame})
      inFrame(Outer, [&](uintptr_t *) {
        inFrame(Inner, [](uintptr_t *) { expectAgreement(); });
      });
}

TEST(Unwind, CrossesLibcOnAnyThread) {
  std::thread([] {
    int Items[] = {2, 1};
    qsort(Items, 2, sizeof(int), [](const void *, const void *) {
      expectAgreement();
      return 0;
    });
  }).join();
}

TEST(Unwind, HasACompactRuleForRealignedFrames) {
  inFrame(realignedFrame, [](uintptr_t *Words) {
    Frame F;
    captureFrame(F);
    while (F.SP != reinterpret_cast<uintptr_t>(Words))
      ASSERT_EQ(stepFrame(F), Step::Caller);
    EXPECT_EQ(findUnwindRule(F.PC).Kind, UnwindRule::Simple);
  });
}

TEST(Unwind, SaysWhenThereIsNoData) {
  inFrame(frameWithoutUnwindData,
          [](uintptr_t *) { EXPECT_EQ(endOfWalk(), Step::NoData); });
}

/// Runs Body, whose signal goes to Handler.
void withHandler(int Signal, void (*Handler)(int, siginfo_t *, void *),
                 const std::function<void()> &Body) {
  struct sigaction Action = {}, Before;
  Action.sa_sigaction = Handler;
  Action.sa_flags = SA_SIGINFO;
  sigaction(Signal, &Action, &Before);
  Body();
  sigaction(Signal, &Before, nullptr);
}

std::vector<uintptr_t> Reported;

bool reportedPlainFrame() {
  return std::ranges::count(
             Reported, reinterpret_cast<uintptr_t>(plainFrameReturn) - 1) == 1;
}

TEST(Unwind, CrossesASignalFrame) {
  auto Handler = [](int, siginfo_t *, void *) {
    Frame F;
    captureFrame(F);
    Reported.resize(64);
    Reported.resize(collectStack(F, Reported.data(), Reported.size()));
    Step End;
    while ((End = stepFrame(F)) == Step::Caller) {
    }
    ASSERT_EQ(End, Step::Signal);
    uintptr_t Interrupted;
    ASSERT_EQ(crossSignalFrame(F, Interrupted), Step::Caller);
    EXPECT_EQ(std::ranges::count(Reported, Interrupted), 1);
    walkFrom(F, End);
    EXPECT_EQ(End, Step::Outermost);
  };
  withHandler(SIGUSR1, Handler,
              [] { inFrame(plainFrame, [](uintptr_t *) { raise(SIGUSR1); }); });
  EXPECT_TRUE(reportedPlainFrame());
}

TEST(Unwind, ReportsWhoJumpedToABadAddress) {
  static sigjmp_buf Recovery;
  auto Handler = [](int, siginfo_t *, void *Context) {
    Reported.resize(64);
    Reported.resize(
        collectSignalStack(Context, Reported.data(), Reported.size()));
    siglongjmp(Recovery, 1);
  };
  withHandler(SIGSEGV, Handler, [] {
    if (!sigsetjmp(Recovery, 1))
      plainFrame(nullptr, nullptr);
  });
  EXPECT_TRUE(reportedPlainFrame());
  EXPECT_GT(Reported.size(), 4u);
}

TEST(Unwind, ReportsSurviveADamagedStack) {
  uintptr_t Addresses[8];
  Frame Wild = {reinterpret_cast<uintptr_t>(plainFrameReturn), 4096, 8, 8};
  errno = EDOM;
  EXPECT_EQ(collectStack(Wild, Addresses, 8), 1u);
  EXPECT_EQ(errno, EDOM);
}

/// A copy of plainFrame in no image, followed by unwind data for it.
class GeneratedCode {
public:
  GeneratedCode() {
    memcpy(Page, reinterpret_cast<const void *>(plainFrame), Size);
    UnwindEntry Original;
    findUnwindEntry(reinterpret_cast<uintptr_t>(plainFrame), Original);
    uint32_t Length, Distance;
    memcpy(&Length, Original.FDE, 4);
    memcpy(&Distance, Original.FDE + 4, 4);
    const uint8_t *CIE = Original.FDE + 4 - Distance;
    memcpy(&Distance, CIE, 4);
    memcpy(section(), CIE, Distance += 4);
    FDE = section() + Distance;
    memcpy(FDE, Original.FDE, Length + 4);
    const int32_t Links[] = {int32_t(Distance + 4), int32_t(Page - (FDE + 8))};
    memcpy(FDE + 4, Links, sizeof Links);
    mprotect(Page, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(reinterpret_cast<char *>(Page),
                            reinterpret_cast<char *>(Page + Size));
  }
  ~GeneratedCode() { munmap(Page, 4096); }

  uint8_t *section() const { return Page + 1024; }
  RetainedCode range() const {
    auto Begin = reinterpret_cast<uintptr_t>(Page);
    return {Begin, Begin + Size, FDE, this};
  }
  Step walkThrough() const {
    Step End = Step::Caller;
    inFrame(reinterpret_cast<FrameFunction *>(Page),
            [&](uintptr_t *) { End = endOfWalk(); });
    return End;
  }

private:
  size_t Size = plainFrameEnd - reinterpret_cast<const char *>(plainFrame);
  uint8_t *Page =
      static_cast<uint8_t *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  uint8_t *FDE;
};

TEST(Unwind, ForgetsGeneratedCodeThatIsReleased) {
  GeneratedCode Code;
  EXPECT_EQ(Code.walkThrough(), Step::NoData);
  RetainedCode Range = Code.range();
  retainCode(&Range, 1);
  EXPECT_EQ(Code.walkThrough(), Step::Outermost);
  releaseCode(&Code);
  EXPECT_EQ(Code.walkThrough(), Step::NoData);
}

TEST(Unwind, NeverCachesWhatOnlyTheSystemUnwinderHas) {
  GeneratedCode Code;
  __register_frame(Code.section());
  EXPECT_EQ(Code.walkThrough(), Step::Outermost);
  __deregister_frame(Code.section());
  EXPECT_EQ(Code.walkThrough(), Step::NoData);
}

TEST(UnwindCache, GivesWholeRulesWhileThreadsFightOverASet) {
  static UnwindCache Cache;
  std::atomic<unsigned> Hits = 0, Torn = 0;
  auto Fight = [&](int32_t First) {
    for (int32_t I = 0; I < 50000; ++I) {
      int32_t PC = 8 + (First + I) % 5;
      UnwindRule Rule;
      Cache.insert(PC, {PC, PC, PC, PC, UnwindRule::Simple, 0, false,
                        static_cast<uint8_t>(PC)});
      if (!Cache.find(PC, Rule))
        continue;
      ++Hits;
      Torn += Rule.CFAOffset != PC || Rule.BPOffset != PC || Rule.Saved != PC;
    }
  };
  std::thread Rival(Fight, 2);
  Fight(0);
  Rival.join();
  EXPECT_GT(Hits, 0u);
  EXPECT_EQ(Torn, 0u);
}

} // namespace
