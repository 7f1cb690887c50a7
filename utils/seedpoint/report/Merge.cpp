// A merged report stands for one whole sweep only if its shards had the same
// program and settings, each finished, and together they hold each run once.

#include "report/Json.h"
#include "report/Render.h"
#include "support/Error.h"

#include <algorithm>

namespace seedpoint::tool {
namespace {

struct Input {
  std::string Name;
  Report Contents;
};

/// The input that most others agree with, so that the odd one gets the blame.
const Input &findTypical(const std::vector<Input> &Inputs) {
  std::map<std::pair<uint32_t, decltype(Report::Settings)>, size_t> Votes;
  const auto VotesFor = [&](const Input &I) -> size_t & {
    return Votes[{I.Contents.Part.Count, I.Contents.Settings}];
  };
  for (const Input &I : Inputs)
    ++VotesFor(I);
  return *std::max_element(Inputs.begin(), Inputs.end(),
                           [&](const Input &A, const Input &B) {
                             return VotesFor(A) < VotesFor(B);
                           });
}

void checkSettings(const Input &I, const Input &Typical, Words &Problems) {
  auto Ours = I.Contents.Settings;
  auto Theirs = Typical.Contents.Settings;
  Ours["shard count"] = std::to_string(I.Contents.Part.Count);
  Theirs["shard count"] = std::to_string(Typical.Contents.Part.Count);
  for (const auto &[Key, Value] : Theirs)
    Ours.emplace(Key, "");
  for (const auto &[Key, Value] : Ours)
    if (Value != Theirs[Key])
      Problems.push_back(fmt::format(
          "mismatched: {} has {} '{}', but {} has '{}'", I.Name, Key,
          firstBytes(Value, 200), Typical.Name, firstBytes(Theirs[Key], 200)));
}

void checkRuns(const Input &I, Words &Problems) {
  const Report &R = I.Contents;
  if (!R.Complete)
    Problems.push_back(fmt::format(
        "incomplete: {} (shard {}/{}) has {} of its {}", I.Name, R.Part.Index,
        R.Part.Count, R.Summary.total(), counted(R.Planned, "run")));
  std::set<std::string> Ids;
  std::string Problem;
  R.ForEachRun([&](const Run &Each) {
    if (!Problem.empty())
      return;
    if (!R.Part.owns(Each.shardKey()))
      Problem = fmt::format("misplaced: {} is shard {}/{}, but its run '{}' "
                            "belongs to shard {}",
                            I.Name, R.Part.Index, R.Part.Count, Each.Id,
                            R.Part.ownerOf(Each.shardKey()));
    else if (!Ids.insert(Each.Id).second)
      Problem =
          fmt::format("duplicate: {} has run '{}' twice", I.Name, Each.Id);
  });
  if (!Problem.empty())
    Problems.push_back(Problem);
}

void checkPresence(const std::vector<Input> &Inputs, uint64_t Count,
                   Words &Problems) {
  std::map<uint64_t, const Input *> ByIndex;
  for (const Input &I : Inputs) {
    const Shard &Part = I.Contents.Part;
    if (Part.Count != Count)
      continue;
    if (const auto [First, New] = ByIndex.emplace(Part.Index, &I); !New)
      Problems.push_back(
          fmt::format("duplicate: {} and {} are both shard {}/{}",
                      First->second->Name, I.Name, Part.Index, Count));
  }
  constexpr uint64_t MostNamed = 32;
  const uint64_t Missing = Count - ByIndex.size();
  for (uint64_t K = 1, Named = 0; Named < std::min(Missing, MostNamed); ++K) {
    if (!ByIndex.contains(K)) {
      Problems.push_back(fmt::format("missing: shard {}/{}", K, Count));
      ++Named;
    }
  }
  if (Missing > MostNamed)
    Problems.push_back("missing: " +
                       counted(Missing - MostNamed, "more shard"));
}

} // namespace

Report mergeShards(const Words &Paths) {
  std::vector<Input> Inputs;
  for (const std::string &Path : Paths)
    Inputs.push_back({"'" + printable(Path) + "'", readJson(Path)});
  const Input &Typical = findTypical(Inputs);
  Words Problems;
  for (const Input &I : Inputs) {
    checkSettings(I, Typical, Problems);
    checkRuns(I, Problems);
  }
  checkPresence(Inputs, Typical.Contents.Part.Count, Problems);
  if (!Problems.empty())
    fail("these shards do not make one sweep:\n  {}", join(Problems, "\n  "));

  Report Whole;
  Whole.Command = Typical.Contents.Command;
  Whole.Settings = Typical.Contents.Settings;
  std::vector<Run> Runs;
  for (Input &I : Inputs) {
    const Report Part = std::move(I.Contents);
    Part.ForEachRun([&](const Run &Each) { Runs.push_back(Each); });
    Whole.SweepHasRuns |= Part.SweepHasRuns;
    Whole.Sites += Part.Sites;
    Whole.Notes.insert(Part.Notes.begin(), Part.Notes.end());
  }
  Whole.Planned = Runs.size();
  Whole.setRuns(std::move(Runs));
  return Whole;
}

} // namespace seedpoint::tool
