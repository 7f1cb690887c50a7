// The collection that the finding names is tried alone. Otherwise a binary
// search finds each needed one in about log2(length) runs. If several are left,
// some may only set the number of the harmful one, since a collection can
// change how much a program allocates later. So single collections are tried at
// up to 256 safepoints on either side, for up to 20 seconds. A seed whose
// threads ran freely is tried interleaved first.
#include "shrink/Reducer.h"

#include "shrink/Lines.h"
#include "shrink/Minimize.h"
#include "support/Shell.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace seedpoint::tool {
namespace {

/// A longer schedule goes in a file, as the environment has little room.
constexpr size_t MostInline = 1000;
/// Linux allows one variable, or the script of `sh -c`, 128 KiB.
constexpr size_t MostReplayBytes = 100 << 10;

template <class Item> Words spellAll(const std::vector<Item> &List) {
  Words Spelled;
  for (const Item &Each : List)
    Spelled.push_back(spell(Each));
  return Spelled;
}

template <class Item>
std::vector<Item> select(const std::vector<Item> &Whole, const Subset &Kept) {
  std::vector<Item> List;
  for (const size_t I : Kept)
    List.push_back(Whole[I]);
  return List;
}

/// With no place to keep a file, the list is given whole however long it is.
std::string spellList(const Words &Items, std::vector<Descriptor> *Files) {
  std::string Text = join(Items, ",");
  if (!Files || Items.size() <= MostInline)
    return Text;
  return "@" + pathOf(Files->emplace_back(openMemoryFile(Text)));
}

Settings spellSchedule(const Reducer::Entries &List,
                       const std::optional<Reducer::Switches> &Order,
                       std::vector<Descriptor> *Files) {
  Settings Variables = {{"SEEDPOINT_AT", spellList(spellAll(List), Files)}};
  if (Order)
    Variables.emplace_back("SEEDPOINT_INTERLEAVE", "1");
  if (Order && !Order->empty())
    Variables.emplace_back("SEEDPOINT_SWITCHES",
                           spellList(spellAll(*Order), Files));
  return Variables;
}

Reducer::Switches switchesOf(const Record &Recorded) {
  Reducer::Switches List;
  for (const MadeSwitch &Each : Recorded.Switches)
    List.push_back(Each.Made);
  return List;
}

bool isSameMoment(const protocol::Entry &A, const protocol::Entry &B) {
  return A.Safepoint == B.Safepoint && A.Thread == B.Thread;
}

} // namespace

Reducer::Reducer(Session &Shared, Subject &Program,
                 std::optional<uint64_t> Seed, const Trial &Start,
                 uint64_t &Trials)
    : Shared(Shared), Program(Program), Seed(Seed), Start(Start),
      Trials(Trials), Wanted(Start.Ruled), Whole(Start.Result.Recorded.Entries),
      Mover(Start.Result.Recorded.Found.MovedBy), Best(Whole),
      BestTrial{{}, Start.Ruled} {
  if (Start.Used.isInterleaved() && Start.Result.Recorded.Threaded)
    Order = switchesOf(Start.Result.Recorded);
}

Reducer::Prepared Reducer::scheduleOf(const Entries &List) const {
  Prepared Made;
  Made.first = Program.scheduleWith(spellSchedule(List, Order, &Made.second));
  Made.first.Seed = Seed;
  return Made;
}

Trial Reducer::attempt(const Schedule &S, uint32_t Wishes) {
  ++Trials;
  // A part of the schedule may make the program hang, which is another bug.
  const double Seconds =
      10 + 20 * (Start.Result.Seconds + Program.control().Seconds);
  return Program.attempt(S, {Wishes, Seconds});
}

Trial Reducer::attempt(const Entries &List) {
  return attempt(scheduleOf(List).first);
}

bool Reducer::isSame(const Ruling &R) const {
  return R.Result == Verdict::Fail && R.Cause == Wanted.Cause &&
         R.Place == Wanted.Place &&
         (!MannerRepeats || R.Manner == Wanted.Manner);
}

bool Reducer::fails(const Entries &List) {
  Trial T = attempt(List);
  if (!isSame(T.Ruled))
    return false;
  Best = List;
  BestTrial = std::move(T);
  return true;
}

/// Most findings name the collection that moved the object, and most need no
/// other.
bool Reducer::tryMover() {
  for (const protocol::Entry &E : Whole)
    if (isSameMoment(E, Mover))
      return fails({E});
  return false;
}

bool Reducer::replaysWhole() {
  if (fails(Whole))
    return true;
  // What a broken run prints may be garbage that differs every time.
  MannerRepeats = false;
  return fails(Whole);
}

/// A collection can change how many safepoints follow, as when it frees an
/// interned string that is then made again. Such collections look needed only
/// because they give the harmful one its number, so its neighbours are tried
/// alone.
void Reducer::tryRenumbering(uint64_t MaxTrials) {
  constexpr uint64_t MostTrials = 512;
  const auto Deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(20);
  const auto Named = std::ranges::find_if(Best, [&](const protocol::Entry &E) {
    return isSameMoment(E, BestTrial.Result.Recorded.Found.MovedBy);
  });
  const protocol::Entry Harmful = Named == Best.end() ? Best.back() : *Named;
  for (uint64_t Step = 1; Step <= std::min(MaxTrials, MostTrials) &&
                          std::chrono::steady_clock::now() < Deadline;
       ++Step) {
    const uint64_t Distance = (Step + 1) / 2;
    if (Step % 2 && Distance >= Harmful.Safepoint)
      continue;
    protocol::Entry Near = Harmful;
    Near.Safepoint += Step % 2 ? -Distance : Distance;
    if (fails({Near}))
      return;
  }
}

/// A switch changes how often a waiting thread spins, and so the numbers of its
/// later safepoints. While the seed still chooses the collections, they follow.
void Reducer::reduceSeedsSwitches(uint64_t MaxTrials) {
  const Switches All = *Order;
  const auto Fails = [&](const Subset &Kept) {
    std::vector<Descriptor> Files;
    Schedule S = Start.Used;
    S.Variables.emplace_back(
        "SEEDPOINT_SWITCHES",
        Kept.empty() ? "none" : spellList(spellAll(select(All, Kept)), &Files));
    const Trial T = attempt(S, protocol::WantEntries);
    const Record &Recorded = T.Result.Recorded;
    if (!isSame(T.Ruled) || Recorded.EntriesLost)
      return false;
    Order = switchesOf(Recorded);
    Best = Whole = Recorded.Entries;
    Mover = Recorded.Found.MovedBy;
    return true;
  };
  minimize(All.size(), Fails, MaxTrials);
}

void Reducer::reduceSwitches(uint64_t MaxTrials) {
  const Switches All = *Order;
  const auto Fails = [&](const Subset &Kept) {
    auto Before = std::exchange(Order, select(All, Kept));
    if (fails(Entries(Best)))
      return true;
    Order = std::move(Before);
    return false;
  };
  Minimal &= minimize(All.size(), Fails, MaxTrials).Minimal;
}

bool Reducer::reduce(uint64_t MaxTrials) {
  // These runs are as slow as the seed's, so they get less of the budget.
  constexpr uint64_t MostSeededTrials = 64;
  if (Order)
    reduceSeedsSwitches(std::min(MaxTrials / 4, MostSeededTrials));
  if (!tryMover() && !replaysWhole())
    return false;
  const Entries All = Best;
  Minimal = minimize(
                All.size(),
                [&](const Subset &Kept) { return fails(select(All, Kept)); },
                MaxTrials)
                .Minimal;

  if (Order)
    reduceSwitches(MaxTrials - std::min(MaxTrials, Trials));
  if (Minimal && Best.size() > 1)
    tryRenumbering(MaxTrials - std::min(MaxTrials, Trials));

  // A plain minor collection is the easiest to think about.
  for (size_t I = 0; Minimal && I < Best.size(); ++I) {
    Entries Plainer = Best;
    if (std::exchange(Plainer[I].What, protocol::Kind::Minor) !=
        protocol::Kind::Minor)
      fails(Plainer);
  }
  return true;
}

unsigned Reducer::countRepeats(unsigned Times) {
  Trials += Times;
  return Program.countRepeats(scheduleOf(Best).first, BestTrial, Times);
}

std::optional<Reducer> Reducer::findSmaller(uint64_t MaxTrials) {
  if (Best.size() < 2 || !Minimal)
    return std::nullopt;
  Reducer Other = *this;
  const auto FailsAtAll = [&](const Entries &List) {
    Trial T = attempt(List);
    if (T.Ruled.Result != Verdict::Fail)
      return false;
    if (List.size() < Other.Best.size()) {
      Other.Best = List;
      Other.Wanted = T.Ruled;
      Other.BestTrial = std::move(T);
    }
    return true;
  };
  // The run's first harmful collection may come before any that are left.
  for (const Entries *From : {&Best, &Whole})
    if (Other.Best.size() > 1)
      minimize(
          From->size(),
          [&](const Subset &Kept) { return FailsAtAll(select(*From, Kept)); },
          MaxTrials / 2);
  // One full collection can do the work of several minor ones.
  for (protocol::Entry E : Best)
    if (Other.Best.size() > 1 &&
        std::exchange(E.What, protocol::Kind::Full) != protocol::Kind::Full)
      FailsAtAll({E});
  if (Other.Best.size() == Best.size())
    return std::nullopt;
  return Other;
}

Reduction Reducer::describe() const {
  Reduction R = {printable(Wanted.Cause),
                 printable(Wanted.Place),
                 spellAll(Best),
                 printable(trim(BestTrial.Ruled.Detail)),
                 "",
                 ""};
  if (Order)
    R.Switches = spellAll(*Order);
  const Settings Variables = spellSchedule(Best, Order, nullptr);
  size_t Bytes = 0;
  for (const auto &[Name, Value] : Variables)
    Bytes += Value.size();
  if (Bytes <= MostReplayBytes)
    R.Replay =
        Program.replay({Seed, Program.scheduleWith(Variables).Variables});
  return R;
}

std::string Reducer::describeSwitches(const Record &Traced) {
  constexpr size_t MostShown = 16;
  std::string Text;
  for (size_t I = 0; I < std::min(Traced.Switches.size(), MostShown); ++I) {
    const auto &[Made, Frames] = Traced.Switches[I];
    const std::string Stack =
        describeStack("switched at", Shared.Symbols.resolve(Traced, Frames));
    Text += fmt::format("{}   (thread {} to thread {}, step {})",
                        Stack.empty() ? "\n  switched at  its exit" : Stack,
                        Made.Thread, Made.To, Made.Step);
  }
  if (Traced.Switches.size() > MostShown)
    Text +=
        fmt::format("\n  and at {} more", Traced.Switches.size() - MostShown);
  return Text;
}

Reduction Reducer::explain() {
  Reduction R = describe();
  auto [S, Files] = scheduleOf(Best);
  const Trial Traced = Program.attempt(S, {protocol::WantStacks});
  const Record &Recorded = Traced.Result.Recorded;
  std::string Text = BestTrial.Ruled.Detail;
  protocol::Finding Found = BestTrial.Result.Recorded.Found;
  if (*Found.Explain) {
    S.Variables.emplace_back("SEEDPOINT_EXPLAIN", Found.Explain);
    if (const Trial Slow = Program.attempt(S);
        Slow.Ruled.Cause == Wanted.Cause) {
      Text = Slow.Ruled.Detail;
      Found = Slow.Result.Recorded.Found;
    }
  }
  for (const CollectionStack &Each : Recorded.Stacks) {
    // The finding has that stack already, unless it was too deep.
    if (!isSameMoment(Each.When, Found.MovedBy) || !Found.Moved.Depth ||
        Each.Frames.size() > protocol::MaxFrames)
      Text += describeStack("collected at",
                            Shared.Symbols.resolve(Recorded, Each.Frames)) +
              describeCollection(Each.When, Recorded.Threaded);
  }
  Text += describeSwitches(Recorded);
  R.Explanation = printable(trim(Text));
  R.AfterRebuild = findRegressionCommand(Recorded);
  return R;
}

/// A runtime with its own collector polls in its allocator, so all of its
/// collections begin with the same frames, which say nothing of the bug.
size_t Reducer::countPollFrames(const CollectionStack &Stack,
                                const Record &Owner) {
  const Record &Seeded = Start.Result.Recorded;
  // Each stack is cut where it first leaves this one, so few are left to name.
  std::map<std::pair<size_t, uint64_t>, std::span<const protocol::Place>> Forks;
  for (const CollectionStack &Each : Seeded.Stacks) {
    const auto Fork = std::ranges::mismatch(Each.Frames, Stack.Frames, {},
                                            &protocol::Place::Offset,
                                            &protocol::Place::Offset)
                          .in1;
    const size_t Depth = Fork - Each.Frames.begin();
    if (Fork != Each.Frames.end() && Forks.size() < 32)
      Forks.emplace(std::pair(Depth, Fork->Offset),
                    std::span(Each.Frames).first(Depth + 1));
  }
  const SourceFrames Ours = Shared.Symbols.resolve(Owner, Stack.Frames);
  const auto Line = [](const SourceFrame &F) {
    return std::tie(F.File, F.Line);
  };
  size_t Least = 0;
  for (const auto &[Key, Places] : Forks) {
    const SourceFrames Theirs = Shared.Symbols.resolve(Seeded, Places);
    const size_t Common =
        std::ranges::mismatch(Ours, Theirs, {}, Line, Line).in1 - Ours.begin();
    if (Common && (!Least || Common < Least))
      Least = Common;
  }
  return Least;
}

/// A `seedpoint run` command that was seen to fail in the same way, or "".
std::string Reducer::findRegressionCommand(const Record &Recorded) {
  // `run` has no control, so only a status or a finding can show the failure.
  const Record &Failed = BestTrial.Result.Recorded;
  const bool HasFinding = !BestTrial.Ruled.Compared &&
                          (Failed.Found.What > protocol::Fault::RuntimeError ||
                           !Failed.SanitizerReports.empty());
  if (Recorded.Stacks.empty() || (BestTrial.Result.Status == 0 && !HasFinding))
    return "";
  const auto Named =
      std::ranges::find_if(Recorded.Stacks, [&](const CollectionStack &S) {
        return isSameMoment(S.When, Recorded.Found.MovedBy);
      });
  const CollectionStack &Stack =
      Named == Recorded.Stacks.end() ? Recorded.Stacks.back() : *Named;
  const SourceFrames Frames = Shared.Symbols.resolve(Recorded, Stack.Frames);
  const size_t PollFrames =
      Recorded.ManagedHeap ? 0 : countPollFrames(Stack, Recorded);

  // The function that held the pointer is on the stack at the collection and at
  // the use. Failing that, the innermost caller of the poll is the best guess.
  const SourceFrames &Used = BestTrial.Ruled.Used;
  const auto Rank = [&](size_t I) {
    const bool Holds =
        std::ranges::count(Used, Frames[I].Function, &SourceFrame::Function);
    return I < PollFrames ? 2 : Holds ? 0 : 1;
  };
  std::vector<size_t> Ranked;
  for (size_t I = 0; I < Frames.size(); ++I)
    if (Frames[I].Line)
      Ranked.push_back(I);
  std::ranges::sort(Ranked, {},
                    [&](size_t I) { return std::pair(Rank(I), I); });
  // Only the innermost holder is better than the poll's own callers.
  if (!Ranked.empty() && Rank(Ranked[0]) == 0)
    std::ranges::sort(Ranked.begin() + 1, Ranked.end(), {},
                      [&](size_t I) { return std::pair(I < PollFrames, I); });
  constexpr size_t MostTried = 8;
  Ranked.resize(std::min(Ranked.size(), MostTried));

  // A line that is too hot to collect at would make a poor test.
  const double Seconds = 2 + 10 * BestTrial.Result.Seconds;
  for (const size_t I : Ranked) {
    const std::string Line =
        fmt::format("{}:{}", fileName(Frames[I].File), Frames[I].Line);
    const Words Ranges = findCodeAt(Line, Recorded.Images, "full");
    const Descriptor File = openMemoryFile(join(Ranges, "\n"));
    // The depth counts inlined calls too, so it holds if a rebuild inlines
    // less.
    const std::string Depth = I < MatchedFrames
                                  ? ""
                                  : std::to_string(std::min<size_t>(
                                        I + 1, protocol::MaxCollectionFrames));
    Schedule S =
        Program.scheduleWith({{"SEEDPOINT_AT_CODE", "@" + pathOf(File)},
                              {"SEEDPOINT_AT_DEPTH", Depth}});
    // The numbers of steps do not survive a rebuild, but the fixed order may.
    if (Order)
      S.Variables.emplace_back("SEEDPOINT_INTERLEAVE", "1");
    S.Seed = Seed;
    const Ruling R = Program.attempt(S, {.Seconds = Seconds}).Ruled;
    if (!Ranges.empty() && R.Cause == Wanted.Cause && R.Place == Wanted.Place)
      return Program.replay(
          {Seed, {}},
          fmt::format("seedpoint run --at {}{}{} --", shellQuote(Line),
                      Depth.empty() ? "" : " --depth " + Depth,
                      Order ? " --interleave always" : ""));
  }
  return "";
}

} // namespace seedpoint::tool
