// The runs of --policy exhaustive.
//
// The runtime shares out safepoints by their numbers. That covers them all only
// if a number means the same safepoint in every run. So a census, which is a
// run that collects nowhere, records the program's path, and a run's share
// counts only if it took that path too.

#include "sweep/Subject.h"

#include "support/Error.h"

#include <algorithm>
#include <cmath>

namespace seedpoint::tool {

/// The probe that times collections makes about this many, and may take this
/// long over them.
static constexpr uint64_t ProbeCollections = 256;
static constexpr double ProbeSeconds = 3;

Schedule Subject::scheduleForShare(uint64_t Index, uint64_t Count) const {
  Schedule S =
      scheduleWith({{"SEEDPOINT_SEED", "1"},
                    {"SEEDPOINT_POLICY", "exhaustive"},
                    {"SEEDPOINT_SHARE", fmt::format("{}/{}", Index, Count)}});
  // Only one order of threads gives every run the same path.
  if (mayInterleave())
    S.Variables.emplace_back("SEEDPOINT_INTERLEAVE", "1");
  return S;
}

void Subject::takeCensus() {
  if (!Control.Recorded.HasRuntime)
    fail("--policy exhaustive needs a program with Seedpoint's runtime or its "
         "schedule library");
  Schedule Nowhere = scheduleForShare(1, 1);
  Nowhere.Variables.emplace_back("SEEDPOINT_RATE", "0");
  Trial Made = attempt(Nowhere);
  if (Made.Ruled.Result == Verdict::Timeout)
    Settled = blameControl(Made.Ruled);
  Census = std::move(Made.Result);
}

Share Subject::shareOf(const Outcome &O) const {
  const protocol::Census &Usual = Census.Recorded.Met, &Ours = O.Recorded.Met;
  return {.Runs = Opts.Seeds.size(),
          .Safepoints = Usual.Safepoints,
          .Covered = Ours.Covered,
          .Path = fmt::format("{:016x}", Usual.Path),
          .Followed =
              Ours.Safepoints == Usual.Safepoints && Ours.Path == Usual.Path,
          .Threaded = Usual.Threaded != 0,
          .BarriersChecked = !Usual.OwnCollector && !Opts.NoVerify};
}

static std::string spellSeconds(double Seconds) {
  if (Seconds < 120)
    return fmt::format("{:.{}f} s", std::max(Seconds, 0.1),
                       Seconds < 10 ? 1 : 0);
  return Seconds < 7200 ? fmt::format("{:.0f} minutes", Seconds / 60)
                        : fmt::format("{:.0f} hours", Seconds / 3600);
}

std::string Subject::describeCost(uint64_t RunsHere) {
  const uint64_t Safepoints = Census.Recorded.Met.Safepoints;
  const uint64_t Runs = Opts.Seeds.size();
  std::string Text =
      fmt::format("{}{}exhaustive: {} shared by {}, so about {} in each",
                  label(), label().empty() ? "" : ": ",
                  counted(Safepoints, "safepoint"), counted(Runs, "run"),
                  counted((Safepoints + Runs - 1) / Runs, "full collection"));

  const uint64_t Shares =
      std::clamp<uint64_t>(Safepoints / ProbeCollections, Runs, MaxRuns);
  const Trial Probe = attempt(scheduleForShare(1 + Shares / 2, Shares),
                              {.Seconds = 2 * Census.Seconds + ProbeSeconds});
  const uint64_t Covered = Probe.Result.Recorded.Met.Covered;
  if (!Covered || Probe.Ruled.Result == Verdict::Fail)
    return Text;
  const double Collecting =
      std::max(0.0, Probe.Result.Seconds - Census.Seconds) / Covered *
      Safepoints;
  const double Each = Census.Seconds + Collecting / Runs;
  const uint64_t Jobs = std::min<uint64_t>(Opts.Jobs, RunsHere);
  Text += fmt::format("; roughly {} a run, and {} for {} with {}",
                      spellSeconds(Each), spellSeconds(Each * RunsHere / Jobs),
                      counted(RunsHere, "run"), counted(Jobs, "job"));
  if (Each <= Opts.Bounds.Seconds)
    return Text;
  Text += fmt::format("; --timeout {} would cut them off, so raise it",
                      Opts.Bounds.Seconds);
  if (const double Room = Opts.Bounds.Seconds / 2 - Census.Seconds; Room > 0)
    Text += fmt::format(" or use --count {:.0f}", std::ceil(Collecting / Room));
  return Text;
}

} // namespace seedpoint::tool
