#include "settings/Settings.h"
#include "base/Random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

using namespace seedpoint;
using protocol::Kind;

namespace {

struct Read : Settings {
  std::string Warnings;

  Read(std::initializer_list<std::string> Given) {
    std::vector<std::string> Variables = Given;
    std::vector<char *> Environment(Variables.size() + 1);
    for (size_t I = 0; I < Variables.size(); ++I)
      Environment[I] = Variables[I].insert(0, "SEEDPOINT_").data();
    testing::internal::CaptureStderr();
    static_cast<Settings &>(*this) = readSettings(Environment.data());
    Warnings = testing::internal::GetCapturedStderr();
  }
};

/// Checks that there is one warning, which names the variable and the value.
Read rejected(const std::string &Name, const std::string &Value,
              const std::string &Other = "STATS=1") {
  Read Got = {Name + "=" + Value, Other};
  EXPECT_EQ(std::ranges::count(Got.Warnings, '\n'), 1) << Got.Warnings;
  EXPECT_TRUE(Got.Warnings.starts_with("[seedpoint] warning: SEEDPOINT_" +
                                       Name + "='" + Value + "' is invalid"))
      << Got.Warnings;
  return Got;
}

TEST(Settings, NothingSetIsOffAndSilent) {
  Read Got = {"SEED=", "RATE=  ", "UNKNOWN="};
  EXPECT_EQ(Got.Schedule, Policy::None);
  EXPECT_EQ(Got.Protect, Protection::Off);
  EXPECT_EQ(Got.Warnings, "");
}

TEST(Settings, ASeedBringsTheDefaults) {
  Read Got = {"SEED=18446744073709551615"};
  EXPECT_EQ(Got.Seed, UINT64_MAX);
  EXPECT_EQ(Got.Schedule, Policy::Uniform);
  EXPECT_EQ(Got.Rate.Threshold, UINT64_MAX / 20 + 1);
  EXPECT_EQ(Got.Protect, Protection::Poison);
  EXPECT_EQ((Read{"SEED=0", "PROTECT=0"}).Protect, Protection::Off);
  EXPECT_TRUE(Read{"SEED=0"}.isSeeded());
}

TEST(Settings, SpacesAndCaseDoNotMatter) {
  Read Got = {"SEED= 7\r\n", "POLICY=\tGuided ", "PROTECT=POISON", "VERIFY=All",
              "NURSERY= 2 mib"};
  EXPECT_EQ(Got.Warnings, "");
  EXPECT_EQ(Got.Seed, 7);
  EXPECT_EQ(Got.Schedule, Policy::Guided);
  EXPECT_EQ(Got.Verify, Verification::Always);
  EXPECT_EQ(Got.Nursery, 2 << 20);
}

TEST(Settings, ABadSeedRateOrPolicyMeansNoSchedule) {
  for (const char *Seed :
       {"abc", "-1", "+1", "1.5", "0x10", "1 2", "12z", "18446744073709551616"})
    EXPECT_EQ(rejected("SEED", Seed, "RATE=1").Schedule, Policy::None);
  for (const char *Rate : {"2", "1.0001", "-0.1", "101%", "nan", "inf", ".",
                           "%", "0,5", "1e1", "5%%", "1e"})
    EXPECT_EQ(rejected("RATE", Rate, "SEED=1").Schedule, Policy::None);
  EXPECT_EQ(rejected("POLICY", "guide", "SEED=1").Schedule, Policy::None);
}

TEST(Settings, OtherBadValuesReadAsOff) {
  EXPECT_EQ(rejected("PROTECT", "2", "SEED=1").Protect, Protection::Off);
  EXPECT_EQ(rejected("VERIFY", "maybe").Verify, Verification::Off);
  EXPECT_FALSE(rejected("TRACE", "11").Trace);
  EXPECT_FALSE(rejected("EXPLAIN", "store:1:3").Explain.Wanted);
  EXPECT_TRUE(rejected("PACE", "soon", "SEED=1").isSeeded());
  for (const char *Size : {"0", "-1", "k", "1.5", "12Q", "1ib", "16777216T",
                           "99999999999999999999"})
    EXPECT_EQ(rejected("HEAP_LIMIT", Size).HeapLimit, 0);
  for (const char *At : {"0", "x", "1,", ",1", "1,,2", "1:", "1:big", "t:1",
                         "t1", "1:break:full", "@/"})
    EXPECT_EQ(rejected("AT", At).Schedule, Policy::None);
  for (const char *Code :
       {"0x10", "0x20-0x10", "10-20", "a.so+", "0x1-0x2:big"})
    EXPECT_EQ(rejected("AT_CODE", Code).Schedule, Policy::None);
}

TEST(Settings, WarnsOfWhatDoesNothing) {
  EXPECT_EQ(Read{"RATE=1"}.Warnings, "[seedpoint] warning: SEEDPOINT_RATE does "
                                     "nothing without SEEDPOINT_SEED\n");
  EXPECT_EQ(Read{"SEDE=1"}.Warnings,
            "[seedpoint] warning: SEEDPOINT_SEDE is not a setting\n");
  EXPECT_EQ(std::ranges::count(Read{"SEED=a\nb"}.Warnings, '\n'), 1);
}

TEST(Settings, ReadsRatesAndSizes) {
  for (const char *Rate :
       {"0.25", ".250", "25%", "25.0 %", "2.5e-1", "0.025E+1"})
    EXPECT_EQ((Read{"SEED=1", std::string("RATE=") + Rate}).Rate.Threshold,
              1ULL << 62)
        << Rate;
  for (const char *Rate : {"1", "1.000", "100%", "001", "10e-1"})
    EXPECT_TRUE((Read{"SEED=1", std::string("RATE=") + Rate}).Rate.Always)
        << Rate;
  for (const char *Size :
       {"1572864", "1572864B", "1536k", "1536KB", "1.5M", "1.5 MiB"})
    EXPECT_EQ(Read{std::string("NURSERY=") + Size}.Nursery, 3 << 19) << Size;
  EXPECT_EQ(Read{"HEAP_LIMIT=2GiB"}.HeapLimit, 2ULL << 30);
}

TEST(Settings, AnyRatePrintsAsItWasWritten) {
  constexpr uint64_t Seed = 1;
  SCOPED_TRACE("seed 1");
  for (uint64_t N = 0; N < 2000; ++N) {
    std::string Written = "0." + std::string(N % 6, '0') +
                          std::to_string(drawFor(Seed, N) % 100000000) + "7";
    Probability Rate;
    ASSERT_TRUE(parseProbability(Span::of(Written.c_str()), Rate));
    char Buffer[32];
    Text Printed(Buffer);
    addProbability(Printed, Rate);
    ASSERT_EQ(Buffer, Written);
  }
}

TEST(Plan, SortsAndMergesEntries) {
  Read Got = {"AT=9:KEEP, T2:4:promote,3,9:full:break , 9"};
  ASSERT_EQ(Got.Warnings, "");
  EXPECT_EQ(Got.Plan.from(0, 1)->Safepoint, 3);
  EXPECT_EQ(Got.Plan.from(0, 4)->What, Kind::Full);
  EXPECT_TRUE(Got.Plan.from(0, 9)->Break);
  EXPECT_EQ(Got.Plan.from(0, 10), nullptr);
  EXPECT_EQ(Got.Plan.from(1, 1), nullptr);
  EXPECT_EQ(Got.Plan.from(2, 1)->What, Kind::Promote);
}

TEST(Plan, ReadsAFileWithAByteOrderMarkAndCrLf) {
  std::string Path =
      testing::TempDir() + "seedpoint's plan é " + std::to_string(getpid());
  {
    std::ofstream File(Path);
    File << "\xef\xbb\xbf";
    for (int N = 100000; N > 1; --N)
      File << N << "\r\n";
    File << "1:full";
  }
  Read Got = {"AT=@" + Path};
  unlink(Path.c_str());
  ASSERT_EQ(Got.Warnings, "");
  EXPECT_EQ(Got.Plan.from(0, 1)->What, Kind::Full);
  EXPECT_EQ(Got.Plan.from(0, 100000)->Safepoint, 100000);
}

TEST(Plan, MatchesCodeByImageAndRange) {
  Read Got = {"AT_CODE=0x10-0x20,lib c++.so+0x10-0x1F:minor"};
  EXPECT_EQ(Got.Plan.kindAt("", 0x1f), Kind::Full);
  EXPECT_EQ(Got.Plan.kindAt("", 0x20), Kind::None);
  EXPECT_EQ(Got.Plan.kindAt("lib c++.so", 0x10), Kind::Minor);
  EXPECT_EQ(Got.Plan.kindAt("lib", 0x10), Kind::None);
}

TEST(Text, FormatsQuotesAndTruncates) {
  char Buffer[80], Small[4];
  Text Out(Buffer);
  Out.add("%d %ld %zu %04x %.*s %c%% ", -3, INT64_MIN, size_t(7), 0xab, 2,
          "abc", 'x');
  Out.addShellWord("it's $HOME");
  Out.addShellWord("");
  EXPECT_STREQ(Buffer,
               "-3 -9223372036854775808 7 00ab ab x% 'it'\\''s $HOME'''");
  Text(Small).add("%s", "abcdef");
  EXPECT_STREQ(Small, "abc");
}

} // namespace
