#include "report/Report.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace seedpoint::tool {

uint64_t Tally::total() const {
  return std::accumulate(Counts.begin(), Counts.end(), uint64_t(0));
}

std::string Tally::str() const {
  Words Parts;
  for (size_t I = 0; I < Counts.size(); ++I)
    if (Counts[I])
      Parts.push_back(fmt::format("{} {}", Counts[I], VerdictNames[I]));
  return Parts.empty() ? "no verdicts" : join(Parts, ", ");
}

Counters &Counters::operator+=(const Counters &Other) {
  Safepoints += Other.Safepoints;
  Scheduled += Other.Scheduled;
  Pressure += Other.Pressure;
  Moved += Other.Moved;
  return *this;
}

std::string Run::makeId() const {
  return fmt::format("{}{}{}{}{}", File, File.empty() ? "" : "#",
                     Seed ? fmt::format("seed={}", *Seed) : "control",
                     Variant.empty() ? "" : "#", Variant);
}

Coverage &Coverage::operator+=(const Coverage &Other) {
  for (const auto &[Name, Theirs] : Other.Listed) {
    Site &Ours = Listed[Name];
    Ours.Reached |= Theirs.Reached;
    Ours.Collected |= Theirs.Collected;
    if (Ours.Place.empty())
      Ours.Place = Theirs.Place;
  }
  Unlisted += Other.Unlisted;
  for (const auto &[Name, Theirs] : Other.Contexts) {
    Context &Ours = Contexts[Name];
    Ours.Collected |= Theirs.Collected;
    Ours.CutShort |= Theirs.CutShort;
    if (Ours.Stack.empty())
      Ours.Stack = Theirs.Stack;
  }
  UnlistedContexts += Other.UnlistedContexts;
  UnlistedCutShort += Other.UnlistedCutShort;
  return *this;
}

void Report::setRuns(std::vector<Run> Runs) {
  std::sort(Runs.begin(), Runs.end(), [](const Run &A, const Run &B) {
    return std::tie(A.File, A.Variant, A.Seed) <
           std::tie(B.File, B.Variant, B.Seed);
  });
  Summary = {};
  for (const Run &R : Runs)
    ++Summary[R.Result];
  ForEachRun = [Runs = std::move(Runs)](const RunVisitor &Visit) {
    for (const Run &R : Runs)
      Visit(R);
  };
}

ExitStatus Report::exitStatus() const {
  if (Summary[Verdict::Fail])
    return ExitFailure;
  if (Summary[Verdict::Infra])
    return ExitTrouble;
  if (Summary[Verdict::Timeout] || !Complete)
    return ExitNothingShown;
  const bool EmptyShard =
      Part.Count > 1 && Summary.total() == Summary[Verdict::Skip];
  return Summary[Verdict::Pass] || (EmptyShard && SweepHasRuns)
             ? ExitClean
             : ExitNothingShown;
}

} // namespace seedpoint::tool
