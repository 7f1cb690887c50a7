#include "shrink/Shrink.h"

#include "report/Render.h"
#include "shrink/Reducer.h"
#include "supervise/Supervisor.h"
#include "support/Error.h"

namespace seedpoint::tool {
namespace {

/// A failure that comes by chance would have been "shrunk" to anything.
constexpr unsigned Confirmations = 5;

ExitStatus reportUnshrunk(const Run &Start, Shrunk &Result, Page &Out) {
  const bool Failed = Start.Result == Verdict::Fail;
  const bool Finished =
      Start.Result == Verdict::Pass || Start.Result == Verdict::Vacuous;
  Result.Status = Start.Independent ? "independent"
                  : Failed          ? "unrepeatable"
                  : Finished        ? "passes"
                                    : "unknown";
  Result.Same.Replay = Start.Replay;
  Out.heading(
      Start.Independent
          ? fmt::format(
                "{}: {}, independent of the schedule: nothing to shrink",
                Start.Id, Start.Cause)
      : Failed ? fmt::format("{}: {}, but the failure does not replay",
                             Start.Id, Start.Cause)
               : fmt::format("{} does not fail, so there is nothing to shrink: "
                             "{}{}{}",
                             Start.Id, nameOf(Start.Result),
                             Start.Cause.empty() ? "" : ": ", Start.Cause),
      Failed ? Verdict::Fail : Verdict::Timeout);
  if (Failed && !Start.Independent)
    Out.item(
        "The same collections did not fail in the same way again. Threads, "
        "other processes, the clock, random numbers or files may decide it.");
  if (!Start.Variation.empty())
    Out.item(Start.Variation);
  if (!Start.Process.empty())
    Out.item("in " + Start.Process);
  Out.block(Start.Detail);
  Out.command("replay", Start.Replay);
  return Failed                           ? ExitFailure
         : Start.Result == Verdict::Infra ? ExitTrouble
                                          : ExitNothingShown;
}

std::string titleOf(const Reduction &R) {
  return R.Cause + (R.Place.empty() ? "" : " at " + R.Place);
}

void render(const Reduction &R, Page &Out) {
  if (R.Schedule.empty())
    Out.item(fmt::format("it needs no scheduled collection: the {} it fail",
                         R.Switches ? "order of its threads makes"
                                    : "detectors alone make"));
  Out.block(R.Explanation);
  Out.command("replay", R.Replay);
  Out.command("after a rebuild", R.AfterRebuild);
}

/// Fills in the result as it goes, so that an interruption loses nothing.
bool search(Reducer &Work, uint64_t MaxTrials, Shrunk &Result) {
  if (!Work.reduce(MaxTrials))
    return false;
  Result.Minimal = Work.isMinimal();
  if (const unsigned Repeats = Work.countRepeats(Confirmations);
      Repeats < Confirmations) {
    Result.Start.Variation =
        fmt::format("the reduced schedule failed in {} of {} new processes",
                    Repeats, Confirmations);
    return false;
  }
  Result.Same = Work.explain();
  if (auto Smaller = Work.findSmaller(MaxTrials);
      Smaller && Smaller->countRepeats(Confirmations) == Confirmations)
    Result.Other = Smaller->explain();
  return true;
}

ExitStatus shrinkRun(Session &Shared, Subject &Program, const Trial &Start,
                     uint64_t MaxTrials, Shrunk &Result, Page &Out) {
  const Run &First = Result.Start;
  if (!Start.Result.Recorded.HasRuntime)
    fail("{} fails, but only a schedule of Seedpoint's runtime can be shrunk",
         First.Id);
  if (Start.Result.Recorded.EntriesLost)
    fail("{} makes more than the limit of {}; try a lower --rate", First.Id,
         counted(ResultFile::MaxEntries, "collection"));
  Reducer Work(Shared, Program, First.Seed, Start, Result.Trials);
  try {
    if (!search(Work, MaxTrials, Result))
      return reportUnshrunk(First, Result, Out);
    Result.Status = "shrunk";
  } catch (const Interrupted &) {
    Result.Status = "interrupted";
    if (Result.Same.Cause.empty())
      Result.Same = Work.describe();
  }
  // A schedule that is still too long for a command has only its seed.
  if (Result.Same.Replay.empty())
    Result.Same.Replay = First.Replay;

  Out.heading(fmt::format("{}: {}", First.Id, titleOf(Result.Same)),
              Verdict::Fail);
  if (!First.Process.empty())
    Out.item("in " + First.Process);
  std::string Switches;
  if (const size_t Before = Start.Result.Recorded.Switches.size();
      Result.Same.Switches)
    Switches =
        fmt::format(", and from {} of threads to {},",
                    counted(Before, "switch"), Result.Same.Switches->size());
  Out.item(fmt::format(
      "shrunk from {} to {}{} in {}{}",
      counted(Start.Result.Recorded.Entries.size(), "collection"),
      Result.Same.Schedule.size(), Switches, counted(Result.Trials, "run"),
      stopRequested()  ? "; it was interrupted"
      : Result.Minimal ? ""
                       : "; --max-trials stopped it early"));
  render(Result.Same, Out);
  if (Result.Other) {
    Out.heading(
        fmt::format("With only {}: {}",
                    counted(Result.Other->Schedule.size(), "collection"),
                    titleOf(*Result.Other)),
        Verdict::Fail);
    render(*Result.Other, Out);
  }
  return ExitClean;
}

/// In a corpus, takes the first case that the seed fails.
ExitStatus shrinkFirst(Session &Shared, uint64_t Seed, uint64_t MaxTrials,
                       Shrunk &Result, Page &Out) {
  std::optional<Run> Worst;
  for (const Case &Input : Shared.Inputs.Cases) {
    if (Input.isSkipped())
      continue;
    Subject Program(Shared, Input);
    Trial Start;
    constexpr uint32_t Wishes = protocol::WantEntries | protocol::WantStacks;
    // Only a run whose threads take turns is sure to fail again, so even a seed
    // that a sweep leaves free is tried in that way first.
    Result.Start =
        Program.run(Seed, Wishes, &Start, /*InterleaveAnySeed=*/true);
    if (Result.Start.Result != Verdict::Fail && Start.Used.isInterleaved() &&
        leavesFree(Seed, Shared.Opts))
      Result.Start = Program.run(Seed, Wishes, &Start);
    if (Result.Start.Result == Verdict::Fail && !Result.Start.Independent)
      return shrinkRun(Shared, Start.Alone ? *Start.Alone : Program, Start,
                       MaxTrials, Result, Out);
    if (!Worst || urgency(Result.Start.Result) > urgency(Worst->Result))
      Worst = Result.Start;
  }
  if (!Worst)
    fail("no file of the corpus is left to run");
  Result.Start = *Worst;
  return reportUnshrunk(Result.Start, Result, Out);
}

} // namespace

int shrink(const Options &Opts, uint64_t Seed, uint64_t MaxTrials) {
  const Supervisor Super(1);
  Session Shared(Opts);
  Shrunk Result;
  Page Out(false);
  ExitStatus Status = ExitNothingShown;
  try {
    Status = shrinkFirst(Shared, Seed, MaxTrials, Result, Out);
  } catch (const Interrupted &) {
    // No failure had been seen, so an earlier result is worth more than this.
    return stopStatus();
  }
  // The page comes first, so that a full disk cannot lose it.
  Out.print();
  if (!Opts.JsonPath.empty())
    writeJson(Result, Opts.JsonPath);
  if (!Opts.JUnitPath.empty()) {
    Run Final = Result.Start;
    Final.Replay = Result.Same.Replay;
    if (!Result.Same.Explanation.empty())
      Final.Detail = Result.Same.Explanation;
    Report One;
    One.setRuns({Final});
    writeJUnit(One, Opts.JUnitPath);
  }
  return Result.Status == "interrupted" ? stopStatus() : Status;
}

} // namespace seedpoint::tool
