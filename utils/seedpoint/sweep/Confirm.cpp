// The extra runs that test a verdict: is a difference the schedule's doing, and
// does a failure happen again?

#include "supervise/Supervisor.h"
#include "sweep/Subject.h"

#include <fmt/core.h>

namespace seedpoint::tool {

/// A run that starts afresh prints its warm-up's output too.
const Outcome &Subject::freshControl() {
  if (!Opts.ForkPoint)
    return Control;
  std::call_once(MadeFreshControl, [&] {
    Launch L = describeLaunch({});
    L.Afresh = true;
    FreshControl = Starter->run(L);
  });
  return FreshControl;
}

std::optional<Judgement> Subject::compareControls(const Outcome &First,
                                                  const Launch &L) {
  const Outcome Again = Starter->run(L);
  if (const auto Ruled = judgeEnding(Again, Opts.Bounds, Shared.Symbols))
    return blameControl(*Ruled);
  const auto Ruled = judgeDifference(Again, First, Input, comparesOutput());
  if (!Ruled || (Again.Status == First.Status && orderDecidesOutput()))
    return std::nullopt;
  return Judgement{
      Verdict::Infra, "the program is nondeterministic", Input.Name,
      fmt::format("Two control runs, with no schedule, differ: {}.\n{}{}\n{}",
                  Ruled->Cause,
                  L.Afresh
                      ? "They agree if they have the same addresses, so the "
                        "program hashes, orders or prints an address.\n"
                      : "",
                  Again.Status == First.Status
                      ? "Pass --no-compare to judge runs without their output."
                      : "--no-compare drops the output, but the exit status "
                        "must be the same in every run.",
                  Ruled->Detail)};
}

/// Two controls can agree by chance, within one tick of a clock, or because
/// they have the same addresses, which a collection then changes.
std::optional<Judgement> Subject::doubtDifference() {
  if (auto Found = compareControls(Control, describeLaunch({})))
    return Found;
  std::call_once(TriedLayouts, [&] {
    // Randomisation keeps the order of a heap's objects, and the low bits of
    // their addresses. The other two change those, and still do not collect.
    const Settings Allocators[] = {
        {},
        {{"GLIBC_TUNABLES", "glibc.malloc.mmap_threshold=0"}},
        {{"SEEDPOINT_PROTECT", Opts.Protect}}};
    for (const Settings &Allocator : Allocators) {
      Launch L = describeLaunch({std::nullopt, Allocator});
      L.Afresh = true;
      L.Addresses = Layout::Random;
      if (!LayoutVerdict && freshControl().CutOff == Cut::None)
        LayoutVerdict = compareControls(freshControl(), L);
      // A slow warm-up or a crash says nothing against the difference.
      if (LayoutVerdict && LayoutVerdict->Result != Verdict::Infra)
        LayoutVerdict.reset();
    }
  });
  return LayoutVerdict;
}

unsigned Subject::countRepeats(const Schedule &S, const Trial &Seen,
                               unsigned Times) {
  unsigned Repeats = 0;
  // A result file moves later mappings, so one run goes without, as a replay
  // does. It prints the runtime's lines, which a runner might not allow.
  if (!Control.isOfRunner() && Seen.Result.Status != Control.Status) {
    Launch L = describeLaunch(S);
    L.Unwatched = true;
    const Outcome O = Starter->run(L);
    Repeats += O.Status == Seen.Result.Status;
    --Times;
  }
  while (Times--) {
    const Ruling R = attempt(S, {.Afresh = true}).Ruled;
    Repeats += R.Result == Verdict::Fail && R.Cause == Seen.Ruled.Cause &&
               R.Place == Seen.Ruled.Place;
  }
  return Repeats;
}

/// One run stands for all that have its cause and place.
std::string Subject::describeVariation(Subject &Failing, const Schedule &S,
                                       const Trial &Seen) {
  const std::lock_guard Lock(VariationsMutex);
  const std::string Key = Seen.Ruled.Cause + '\n' + Seen.Ruled.Place;
  if (const auto Known = Variations.find(Key); Known != Variations.end())
    return Known->second;
  constexpr unsigned Times = 3;
  unsigned Repeats = Times;
  try {
    Repeats = Failing.countRepeats(S, Seen, Times);
  } catch (const Interrupted &) {
    // The failure must still reach the report.
    return "the sweep was stopped before this failure was replayed";
  }
  return Variations[Key] = Repeats == Times
                               ? ""
                               : fmt::format("this failure varies: {} of {} "
                                             "replays failed in the same way. "
                                             "Threads, the clock, random "
                                             "numbers or files may decide it",
                                             Repeats, Times);
}

} // namespace seedpoint::tool
