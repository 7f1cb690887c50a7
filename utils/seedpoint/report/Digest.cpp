#include "report/Digest.h"

#include <algorithm>

namespace seedpoint::tool {

static constexpr size_t MaxGroups = 200;
static constexpr size_t MaxMembers = 20;
static constexpr size_t MaxRanges = 40;

void Group::add(const Run &R) {
  ++Size;
  const std::string Label = R.label();
  const bool New = Members.empty() || Members.back().Label != Label;
  if (New ? Members.size() == MaxMembers
          : Members.back().Seeds.rangeCount() == MaxRanges) {
    ++Unlisted;
    return;
  }
  if (New)
    Members.push_back({Label, {}});
  if (R.Seed)
    Members.back().Seeds.append(*R.Seed, *R.Seed);
}

Digest::Digest(const Report &Whole) {
  struct Passes {
    uint64_t Count = 0;
    std::string Fingerprint;
  };
  std::map<std::string, Passes> PassesByInput;
  // Each verdict has its own limit, so that no other crowds out a failure.
  Tally GroupCounts;
  Whole.ForEachRun([&](const Run &R) {
    if (R.Result == Verdict::Skip)
      return;
    if (!R.File.empty()) {
      if (SlowestFirst.empty() || SlowestFirst.back().File != R.File)
        SlowestFirst.push_back({R.File});
      ++SlowestFirst.back().Runs;
      SlowestFirst.back().Seconds += R.Seconds;
      SlowestFirst.back().Safepoints += R.Counts.Safepoints;
    }
    if (R.Result != Verdict::Timeout)
      Totals += R.Counts;
    if (R.Result == Verdict::Pass && R.Seed) {
      Passes &Input = PassesByInput[R.label()];
      if (Input.Count++ == 0)
        Input.Fingerprint = R.Fingerprint;
      OneSchedule &=
          !R.Fingerprint.empty() && Input.Fingerprint == R.Fingerprint;
    }
    if (!urgency(R.Result))
      return;
    const auto Same =
        std::find_if(Groups.begin(), Groups.end(), [&](const Group &G) {
          const Run &F = G.first();
          return std::tie(F.Result, F.Independent, F.Cause) ==
                     std::tie(R.Result, R.Independent, R.Cause) &&
                 (R.Result != Verdict::Fail || F.Place == R.Place);
        });
    if (Same != Groups.end())
      Same->add(R);
    else if (GroupCounts[R.Result]++ < MaxGroups)
      Groups.emplace_back(R).add(R);
    else
      ++Ungrouped;
  });

  for (const auto &[Label, Input] : PassesByInput)
    if (!LeastPasses || Input.Count < LeastPasses)
      LeastPasses = Input.Count;
  std::sort(Groups.begin(), Groups.end(), [](const Group &A, const Group &B) {
    const auto Order = [](const Run &R) {
      return std::tuple(-urgency(R.Result), R.File, R.Variant, R.Seed);
    };
    return Order(A.first()) < Order(B.first());
  });
  std::sort(SlowestFirst.begin(), SlowestFirst.end(),
            [](const FileProfile &A, const FileProfile &B) {
              return A.Seconds > B.Seconds;
            });
}

} // namespace seedpoint::tool
