#include "shrink/Shrink.h"

#include "report/Json.h"
#include "report/Render.h"
#include "shrink/Lines.h"
#include "shrink/Minimize.h"
#include "supervise/Supervisor.h"
#include "support/Error.h"
#include "support/Shell.h"
#include "sweep/Subject.h"

#include <algorithm>
#include <filesystem>

namespace seedpoint::tool {
namespace {

using Entries = std::vector<protocol::Entry>;

/// A longer schedule goes in a file, as the environment has little room.
constexpr size_t MostInline = 1000;

Words spellAll(const Entries &List) {
  Words Spelled;
  for (const protocol::Entry &E : List)
    Spelled.push_back(spell(E));
  return Spelled;
}

class Shrinker {
public:
  Shrinker(Session &Shared, Subject &Program, Trial Start, Shrunk &Result)
      : Shared(Shared), Program(Program), Start(std::move(Start)),
        Result(Result) {}

  /// Returns false if the failure does not replay.
  bool reduce(uint64_t MaxTrials);
  void explain();
  /// A `seedpoint run` command that was seen to fail in the same way, or "".
  std::string findRegressionCommand();

private:
  Schedule scheduleOf(const Entries &List) const;
  bool isSame(const Ruling &R) const;
  bool fails(const Entries &List);
  bool replaysWhole();
  bool tryMover();

  Session &Shared;
  Subject &Program;
  const Trial Start;
  Shrunk &Result;
  const ScratchFolder Scratch;
  Entries Best;
  Trial BestTrial;
  bool MannerRepeats = true;
};

Schedule Shrinker::scheduleOf(const Entries &List) const {
  std::string Text = join(spellAll(List), ",");
  if (List.size() > MostInline) {
    const std::string Path = Scratch.path() + "/schedule";
    std::filesystem::remove(Path);
    writeFile(Path, Text);
    Text = "@" + Path;
  }
  Schedule S = Program.scheduleWith({{"SEEDPOINT_AT", Text}});
  S.Seed = Result.Start.Seed;
  return S;
}

bool Shrinker::isSame(const Ruling &R) const {
  return R.Result == Verdict::Fail && R.Cause == Start.Ruled.Cause &&
         R.Place == Start.Ruled.Place &&
         (!MannerRepeats || R.Manner == Start.Ruled.Manner);
}

bool Shrinker::fails(const Entries &List) {
  ++Result.Trials;
  // A part of the schedule may make the program hang, which is another bug.
  const double Seconds =
      10 + 20 * (Start.Result.Seconds + Program.control().Seconds);
  Trial T = Program.attempt(scheduleOf(List), 0, Seconds);
  if (!isSame(T.Ruled))
    return false;
  Best = List;
  BestTrial = std::move(T);
  return true;
}

/// Most findings name the collection that moved the object, and most need no
/// other.
bool Shrinker::tryMover() {
  const protocol::Entry &Mover = Start.Result.Recorded.Found.MovedBy;
  for (const protocol::Entry &E : Start.Result.Recorded.Entries)
    if (E.Safepoint == Mover.Safepoint && E.Thread == Mover.Thread)
      return fails({E});
  return false;
}

bool Shrinker::replaysWhole() {
  if (fails(Start.Result.Recorded.Entries))
    return true;
  // What a broken run prints may be garbage that differs every time.
  MannerRepeats = false;
  return fails(Start.Result.Recorded.Entries);
}

bool Shrinker::reduce(uint64_t MaxTrials) {
  if (!tryMover() && !replaysWhole())
    return false;
  const Entries Whole = Best;
  const auto Fails = [&](const Subset &Kept) {
    Entries List;
    for (const size_t I : Kept)
      List.push_back(Whole[I]);
    return fails(List);
  };
  Result.Minimal = minimize(Whole.size(), Fails, MaxTrials).Minimal;

  // A plain minor collection is the easiest to think about.
  for (size_t I = 0; Result.Minimal && I < Best.size(); ++I) {
    Entries Plainer = Best;
    if (std::exchange(Plainer[I].What, protocol::Kind::Minor) !=
        protocol::Kind::Minor)
      fails(Plainer);
  }

  // A failure that comes by chance would have been "shrunk" to anything.
  constexpr int Confirmations = 3;
  for (int I = 0; I < Confirmations; ++I)
    if (!fails(Entries(Best)))
      return false;
  Result.Schedule = spellAll(Best);
  Schedule S = scheduleOf(Best);
  S.Variables.front().second = join(Result.Schedule, ",");
  Result.Replay = Program.replay(S);
  return true;
}

void Shrinker::explain() {
  const Record &Recorded = BestTrial.Result.Recorded;
  std::string Text = BestTrial.Ruled.Detail;
  if (*Recorded.Found.Explain) {
    Schedule S = scheduleOf(Best);
    S.Variables.emplace_back("SEEDPOINT_EXPLAIN", Recorded.Found.Explain);
    const Trial Slow = Program.attempt(S);
    if (Slow.Ruled.Cause == Start.Ruled.Cause)
      Text = Slow.Ruled.Detail;
  }
  // With no object to follow, the collections' own sites are the best lead.
  if (!Recorded.Found.Moved.Depth && !Recorded.Found.Noticed.Depth) {
    for (const protocol::Site &S : Recorded.Sites)
      if (S.Flags & protocol::Collected)
        Text += "\ncollected at " +
                describeStack(Shared.Symbols.resolve(Recorded, {1, {S.Where}}));
  }
  Result.Explanation = printable(trim(Text));
}

std::string Shrinker::findRegressionCommand() {
  const Record &Recorded = BestTrial.Result.Recorded;
  // `run` has no control, so only its status can show the failure.
  if (Best.empty() || BestTrial.Result.Status == 0)
    return "";
  const protocol::Finding &F = Recorded.Found;
  protocol::Stack Stack = F.Moved.Depth ? F.Moved : F.Noticed;
  for (const protocol::Site &S : Recorded.Sites)
    if (!Stack.Depth && (S.Flags & protocol::Collected))
      Stack = {1, {S.Where}};
  SourceFrames Frames = Shared.Symbols.resolve(Recorded, Stack);
  Frames.resize(std::min(Frames.size(), MatchedFrames));
  // Lines beside the use come first: the others tend to be hot helpers.
  const SourceFrames Used = Shared.Symbols.resolve(Recorded, F.Used);
  const auto Beside =
      std::find_if(Frames.begin(), Frames.end(), [&](const auto &Frame) {
        return !Used.empty() && Frame.File == Used.front().File;
      });
  std::rotate(Frames.begin(), Beside, Frames.end());

  // A line that is too hot to collect at would make a poor test.
  const double Seconds = 2 + 10 * BestTrial.Result.Seconds;
  for (const SourceFrame &Frame : Frames) {
    if (!Frame.Line)
      continue;
    const std::string Line =
        fmt::format("{}:{}", fileName(Frame.File), Frame.Line);
    const Words Ranges = findCodeAt(Line, Recorded.Images, "full");
    const std::string Path = Scratch.path() + "/code";
    std::filesystem::remove(Path);
    writeFile(Path, join(Ranges, "\n"));
    Schedule S = Program.scheduleWith({{"SEEDPOINT_AT_CODE", "@" + Path}});
    S.Seed = Result.Start.Seed;
    const Ruling R = Program.attempt(S, 0, Seconds).Ruled;
    if (!Ranges.empty() && R.Cause == Start.Ruled.Cause &&
        R.Place == Start.Ruled.Place)
      return Program.replay({S.Seed, {}},
                            "seedpoint run --at " + shellQuote(Line) + " --");
  }
  return "";
}

ExitStatus reportUnshrunk(const Run &Start, Shrunk &Result, Page &Out) {
  const bool Failed = Start.Result == Verdict::Fail;
  const bool Finished =
      Start.Result == Verdict::Pass || Start.Result == Verdict::Vacuous;
  Result.Status = Start.Independent ? "independent"
                  : Failed          ? "unrepeatable"
                  : Finished        ? "passes"
                                    : "unknown";
  Result.Replay = Start.Replay;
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
        "other processes, the clock, addresses or files may decide it.");
  Out.block(Start.Detail);
  Out.command("replay", Start.Replay);
  return Failed                           ? ExitFailure
         : Start.Result == Verdict::Infra ? ExitTrouble
                                          : ExitNothingShown;
}

ExitStatus shrinkRun(Session &Shared, Subject &Program, Trial Start,
                     uint64_t MaxTrials, Shrunk &Result, Page &Out) {
  const Run &First = Result.Start;
  if (!Start.Result.Recorded.HasRuntime)
    fail("{} fails, but only a schedule of Seedpoint's runtime can be shrunk",
         First.Id);
  if (Start.Result.Recorded.EntriesLost)
    fail("{} makes more than the limit of {}; try a lower --rate", First.Id,
         counted(ResultFile::MaxEntries, "collection"));
  const size_t Before = Start.Result.Recorded.Entries.size();
  Shrinker Work(Shared, Program, std::move(Start), Result);
  if (!Work.reduce(MaxTrials))
    return reportUnshrunk(First, Result, Out);
  Work.explain();
  Result.Status = "shrunk";

  Out.heading(fmt::format("{}: {}{}", First.Id, First.Cause,
                          First.Place.empty() ? "" : " at " + First.Place),
              Verdict::Fail);
  Out.item(
      fmt::format("shrunk from {} to {} in {}{}", counted(Before, "collection"),
                  Result.Schedule.size(), counted(Result.Trials, "run"),
                  Result.Minimal ? "" : "; --max-trials stopped it early"));
  if (Result.Schedule.empty())
    Out.item(
        "it needs no scheduled collection: the detectors alone make it fail");
  Out.block(Result.Explanation);
  Out.command("replay", Result.Replay);
  Out.command("after a rebuild", Work.findRegressionCommand());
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
    Result.Start = Program.run(Seed, protocol::WantEntries, &Start);
    if (Result.Start.Result == Verdict::Fail && !Result.Start.Independent)
      return shrinkRun(Shared, Program, std::move(Start), MaxTrials, Result,
                       Out);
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
  try {
    const ExitStatus Status = shrinkFirst(Shared, Seed, MaxTrials, Result, Out);
    if (!Opts.JsonPath.empty())
      writeJson(Result, Opts.JsonPath);
    if (!Opts.JUnitPath.empty()) {
      Run Final = Result.Start;
      Final.Replay = Result.Replay;
      if (!Result.Explanation.empty())
        Final.Detail = Result.Explanation;
      Report One;
      One.setRuns({Final});
      writeJUnit(One, Opts.JUnitPath);
    }
    Out.print();
    return Status;
  } catch (const Interrupted &) {
    return stopStatus();
  }
}

} // namespace seedpoint::tool
