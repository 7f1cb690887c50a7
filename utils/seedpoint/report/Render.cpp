#include "report/Render.h"

#include "report/Digest.h"
#include "report/Json.h"
#include "report/Proof.h"
#include "support/Error.h"

#include <fmt/core.h>

#include <algorithm>

namespace seedpoint::tool {

/// GitHub refuses a comment of more than 65,536 characters.
static constexpr size_t MarkdownBudget = 40000;

static void renderGroup(const Group &G, Page &Out) {
  const Run &First = G.first();
  const char *Title = First.Result == Verdict::Fail    ? "FAIL"
                      : First.Result == Verdict::Infra ? "INFRA"
                                                       : "UNKNOWN";
  Out.heading(
      fmt::format("{}: {}{} ({}{})", Title, Out.code(First.Cause),
                  First.Place.empty() || (First.Result != Verdict::Fail &&
                                          G.members().size() > 1)
                      ? ""
                      : " at " + Out.code(First.Place),
                  counted(G.size(), "run"),
                  First.Independent ? ", independent of the schedule" : ""),
      First.Result);
  for (const auto &[Label, Seeds] : G.members()) {
    Words Parts;
    if (!Label.empty())
      Parts.push_back(Out.code(Label));
    if (Seeds.size())
      Parts.push_back((Seeds.size() == 1 ? "seed " : "seeds ") + Seeds.str());
    if (!Parts.empty())
      Out.item(join(Parts, ": "));
  }
  if (G.unlisted())
    Out.item(fmt::format("and {} more", G.unlisted()));
  if (!First.Process.empty())
    Out.item("in " + Out.code(First.Process));
  Out.block(First.Detail);
  Out.command("replay", First.Replay);
  if (!First.Variation.empty())
    Out.item(Out.code(First.Variation));
}

static void renderProfile(const Report &R, const Digest &D, Page &Out) {
  if (!D.SlowestFirst.empty())
    Out.heading("Slowest files");
  Out.list(D.SlowestFirst.size(), 10, [&](size_t I) {
    const FileProfile &P = D.SlowestFirst[I];
    return fmt::format("{}: {:.3f} s in {}, {}", Out.code(P.File), P.Seconds,
                       counted(P.Runs, "run"),
                       counted(P.Safepoints, "safepoint"));
  });

  Words Missed;
  for (const bool Reached : {true, false})
    for (const auto &[Name, S] : R.Sites.Listed)
      if (!S.Collected && S.Reached == Reached)
        Missed.push_back(Out.code(S.Place.empty() ? Name : S.Place) +
                         (Reached ? " (reached)" : " (never reached)"));
  // Unrolling makes several sites of one line.
  std::set<std::string> Seen;
  std::erase_if(Missed, [&](const std::string &Line) {
    return !Seen.insert(Line).second;
  });
  if (!Missed.empty())
    Out.heading("Sites never collected at");
  Out.list(Missed.size(), 30, [&](size_t I) { return Missed[I]; });

  std::set<std::string> Stacks;
  for (const auto &[Name, Each] : R.Sites.Contexts)
    if (!Each.Collected && !Each.Stack.empty())
      Stacks.insert(Each.Stack);
  if (!Stacks.empty())
    Out.heading("Some calling contexts never collected at");
  Missed.assign(Stacks.begin(), Stacks.end());
  Out.list(Missed.size(), 10, [&](size_t I) { return Out.code(Missed[I]); });
}

static void renderContexts(const Coverage &C, Page &Out) {
  uint64_t Collected = C.UnlistedContexts, CutShort = C.UnlistedCutShort;
  for (const auto &[Name, Each] : C.Contexts) {
    Collected += Each.Collected;
    CutShort += Each.CutShort;
  }
  if (const uint64_t Reached = C.Contexts.size() + C.UnlistedContexts)
    Out.item(fmt::format(
        "context coverage: {} reached, {} collected at{}",
        counted(Reached, "calling context"), Collected,
        CutShort ? fmt::format("; the outer callers of {} were not told apart",
                               CutShort)
                 : ""));
}

static void renderEvidence(const Report &R, const Digest &D, Page &Out) {
  if (D.Totals.Safepoints)
    Out.item(fmt::format("{}, {} and {} from pressure, {} moved",
                         counted(D.Totals.Safepoints, "safepoint"),
                         counted(D.Totals.Scheduled, "scheduled collection"),
                         D.Totals.Pressure, counted(D.Totals.Moved, "object")));
  uint64_t Reached = 0;
  uint64_t Collected = 0;
  for (const auto &[Name, S] : R.Sites.Listed) {
    Reached += S.Reached;
    Collected += S.Collected;
  }
  if (const uint64_t Known = R.Sites.Listed.size() + R.Sites.Unlisted)
    Out.item(fmt::format("site coverage: {} known, {} reached, {} collected at",
                         counted(Known, "site"), Reached, Collected));
  renderContexts(R.Sites, Out);
  if (const uint64_t CutOff = R.Summary[Verdict::Timeout])
    Out.item(counted(CutOff, "run") +
             " cut off: unknown, and not counted here");
}

static void renderBound(const Report &R, const Digest &D, Page &Out) {
  // The rule of three: after N clean trials, a chance above 3/N is rejected.
  const uint64_t N = D.LeastPasses;
  if (!N || R.Summary[Verdict::Fail] || R.Summary[Verdict::Infra])
    return;
  Out.item(fmt::format(
      "no failure in {}{}: at 95% confidence, a seed fails with a chance below "
      "about 3/{} ({}){}",
      counted(N, "distinct completed seed"),
      D.SlowestFirst.empty() ? "" : " or more for each file that passed", N,
      N > 3 ? fmt::format("{:.3g}%", 300.0 / N) : "too few seeds to tell",
      R.Settings.contains("--random-layout") ? ""
                                             : ", in this one address layout"));
  if (N > 1 && D.OneSchedule)
    Out.item("every seed made the same collections, so one showed as much");
}

/// The options without which a seed of an exhaustive sweep means another run.
static std::string shareOptions(const Report &R) {
  const auto Policy = R.Settings.find("--policy");
  const auto Seeds = R.Settings.find("--seeds");
  if (Policy == R.Settings.end() || Policy->second != "exhaustive" ||
      Seeds == R.Settings.end())
    return "";
  return " --policy exhaustive --seeds " + Seeds->second;
}

void renderReport(const Report &R, Page &Out, bool Profile) {
  const Digest D(R);
  const auto RenderSummary = [&] {
    const ExitStatus Status = R.exitStatus();
    Out.heading(fmt::format("{}{}{}: {}", R.Complete ? "" : "INCOMPLETE: ",
                            R.Part.Count > 1
                                ? fmt::format("shard {}/{}, ", R.Part.Index,
                                              R.Part.Count)
                                : "",
                            counted(R.Summary.total(), "run"), R.Summary.str()),
                Status == ExitClean     ? Verdict::Pass
                : Status == ExitFailure ? Verdict::Fail
                                        : Verdict::Timeout);
    if (!R.Complete)
      Out.item(fmt::format("the sweep was stopped early, of {} planned",
                           counted(R.Planned, "run")));
    if (Status == ExitNothingShown && R.Summary[Verdict::Vacuous] &&
        !R.Summary[Verdict::Pass])
      Out.item(
          "nothing shown: no scheduled collection moved or freed anything");
    else if (Status == ExitNothingShown && R.Complete &&
             R.Summary.total() == R.Summary[Verdict::Skip])
      Out.item("nothing shown: there were no runs to make");
    renderEvidence(R, D, Out);
    const std::optional<Proof> Shown = Proof::of(R);
    if (!Shown)
      renderBound(R, D, Out);
    if (std::any_of(D.Groups.begin(), D.Groups.end(), [](const Group &G) {
          const Run &First = G.first();
          return First.Result == Verdict::Fail && !First.Policy.empty() &&
                 !First.Independent;
        }))
      Out.item(fmt::format(
          "{}, with this sweep's options, explains a seed's failure",
          Out.code("seedpoint shrink --seed S" + shareOptions(R))));
    for (const std::string &Note : R.Notes)
      Out.item("note: " + Out.code(Note));
    if (Shown && Shown->Inputs && Status != ExitFailure)
      Shown->render(R, Out);
  };

  // A page is read from its top, and a terminal from its bottom.
  if (Out.isMarkdown())
    RenderSummary();
  uint64_t Hidden = D.Ungrouped;
  for (const Group &G : D.Groups) {
    if (Out.isMarkdown() && Out.size() > MarkdownBudget)
      Hidden += G.size();
    else
      renderGroup(G, Out);
  }
  if (Hidden)
    Out.heading(fmt::format("{} with other causes: see the JSON report",
                            counted(Hidden, "more run")));
  if (Profile)
    renderProfile(R, D, Out);
  if (!Out.isMarkdown())
    RenderSummary();
}

void publish(const Report &R, const std::string &JsonPath,
             const std::string &JUnitPath) {
  // One output that cannot be written must not cost the others.
  Words Errors;
  const auto Try = [&](const auto &Write) {
    try {
      Write();
    } catch (const std::runtime_error &E) {
      Errors.emplace_back(E.what());
    }
  };
  if (!JsonPath.empty())
    Try([&] { writeJson(R, JsonPath); });
  if (!JUnitPath.empty())
    Try([&] { writeJUnit(R, JUnitPath); });
  Page Out(false);
  renderReport(R, Out, false);
  Out.print();
  if (!Errors.empty())
    fail("{}", join(Errors, "\n"));
}

} // namespace seedpoint::tool
