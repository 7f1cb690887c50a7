// Traces the failure of a test runner to one of the programs that it started.
//
// Each program has its own count of safepoints, so it gets the same collections
// alone as under the runner. It is blamed only if it fails alone too.

#include "support/Shell.h"
#include "sweep/Subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace seedpoint::tool {
namespace {

struct Suspect {
  const Program *Which;
  /// It ended in a way that the same command did not in the control.
  bool Differs;
  uint64_t Safepoints;
};

/// Those that ended differently come first, and the shortest of them first of
/// all, as the easiest to shrink. The order in which they ran plays no part.
std::vector<Suspect> listSuspects(const Record &Failed, const Record &Control) {
  std::map<Words, std::vector<const Program *>> Usual;
  std::set<std::string> UsualEndings;
  for (const Program &Each : Control.Programs) {
    Usual[Each.Command].push_back(&Each);
    UsualEndings.insert(Each.Ending);
  }
  std::vector<Suspect> All;
  std::set<std::tuple<Words, std::string, std::string>> Seen;
  for (const Program &Each : Failed.Programs) {
    if (!Seen.emplace(Each.Command, Each.Input, Each.Ending).second)
      continue;
    // A command that names a temporary file is new in every run.
    const auto &Before = Usual[Each.Command];
    All.push_back({&Each,
                   Before.empty() ? !UsualEndings.contains(Each.Ending)
                                  : !std::ranges::count(Before, Each.Ending,
                                                        &Program::Ending),
                   Before.empty() ? Each.Safepoints : Before[0]->Safepoints});
  }
  std::ranges::sort(All, [](const Suspect &A, const Suspect &B) {
    return std::tie(B.Differs, A.Safepoints, A.Which->Command) <
           std::tie(A.Differs, B.Safepoints, B.Which->Command);
  });
  return All;
}

std::string nameOf(const Program &P) {
  return shellJoin(P.PlainCommand) +
         (P.Input == "/dev/null" ? "" : " <" + shellQuote(P.Input));
}

Case caseOf(const Program &P) {
  Case C;
  C.Name = nameOf(P);
  return C;
}

std::string describeEnding(const Program &P) {
  return (P.Ending.empty() ? "no exit" : P.Ending) +
         (P.Obstacle.empty() ? "" : "; " + P.Obstacle);
}

/// Lists the programs that ended differently, other than `Blamed`.
std::string listOthers(const std::vector<Suspect> &Suspects,
                       const Program *Blamed, const char *Heading) {
  constexpr size_t MostListed = 5;
  std::string Text;
  size_t Count = 0;
  for (const Suspect &Each : Suspects)
    if (Each.Differs && Each.Which != Blamed && ++Count <= MostListed)
      Text += fmt::format("\n  {}   ({})", firstBytes(nameOf(*Each.Which), 500),
                          describeEnding(*Each.Which));
  if (Count > MostListed)
    Text += fmt::format("\n  and {} more", Count - MostListed);
  return Count ? fmt::format("\n{}:{}", Heading, Text) : "";
}

} // namespace

Subject::Subject(const Subject &Runner, const Program &Child)
    : Shared(Runner.Shared), Opts(Runner.Opts), Input(caseOf(Child)),
      Child(Child), Scratch(Runner.Scratch), Preparation(Runner.Preparation),
      Starter(std::make_shared<Launcher>(/*MayFork=*/false,
                                         /*AtForkPoint=*/false)) {
  Control = Starter->run(describeLaunch({}));
  UsualDiagnostics = diagnosticsOf(Control, Shared.Symbols);
  Settled = judgeEnding(Control, Opts.Bounds, Shared.Symbols);
}

std::optional<Trial> Subject::failAlone(const Program &P, const Schedule &S,
                                        uint32_t Wishes) const {
  try {
    const auto Alone = std::make_shared<Subject>(*this, P);
    if (Alone->Settled)
      return std::nullopt;
    Trial T = Alone->attempt(S, {Wishes});
    if (T.Ruled.Result != Verdict::Fail ||
        (T.Ruled.Compared && Alone->doubtDifference()))
      return std::nullopt;
    T.Alone = Alone;
    return T;
  } catch (const std::runtime_error &) {
    // The runner may have removed the program, or its input.
    return std::nullopt;
  }
}

void Subject::traceToChild(const Schedule &S, uint32_t Wishes, Trial &Whole) {
  const Record &Recorded = Whole.Result.Recorded;
  const bool HasChildren =
      std::ranges::any_of(Recorded.Programs, [&](const Program &P) {
        return P.Pid != Whole.Result.Pid;
      });
  if (!HasChildren || !urgency(Whole.Ruled.Result))
    return;
  const std::vector<Suspect> Suspects =
      listSuspects(Recorded, Control.Recorded);
  const auto Deadline = std::chrono::steady_clock::now() +
                        std::chrono::duration<double>(Opts.Bounds.Seconds);
  // These modes set what a command receives, which only the runner passes on.
  const bool MayRunAlone = Whole.Ruled.Result == Verdict::Fail &&
                           !Opts.ForkPoint && !Opts.hasOwnSeeds();

  bool TriedAll = true;
  for (const Suspect &Each : Suspects) {
    if (!MayRunAlone || std::chrono::steady_clock::now() > Deadline) {
      TriedAll = !Each.Differs;
      break;
    }
    if (Each.Which->Command == describeLaunch(S).Args)
      continue;
    std::optional<Trial> Failed = failAlone(*Each.Which, S, Wishes);
    if (!Failed)
      continue;
    // Most of what a runner adds to the environment only clutters a replay.
    if (Program Plain = *Each.Which; Plain.Command != Plain.PlainCommand) {
      Plain.Command = Plain.PlainCommand;
      if (auto Again = failAlone(Plain, S, Wishes);
          Again && Again->Ruled.Cause == Failed->Ruled.Cause &&
          Again->Ruled.Manner == Failed->Ruled.Manner)
        Failed = std::move(Again);
    }
    Failed->Ruled.Detail +=
        listOthers(Suspects, Each.Which,
                   "these also ended differently than in the control");
    Whole = std::move(*Failed);
    return;
  }
  Whole.Ruled.Detail = std::string(trim(
      Whole.Ruled.Detail +
      listOthers(Suspects, nullptr,
                 TriedAll ? "these ended differently than in the control, and "
                            "could not be made to fail alone"
                          : "these ended differently than in the control")));
}

} // namespace seedpoint::tool
