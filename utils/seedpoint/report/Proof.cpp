#include "report/Proof.h"

#include <fmt/core.h>

namespace seedpoint::tool {
namespace {

constexpr size_t MostNamed = 10;

/// The runs of one input.
struct Tallied {
  std::string Label;
  /// That of its first run, if any run had one.
  std::optional<Share> First;
  uint64_t Runs = 0, Counted = 0, Covered = 0;
};

void addRun(const Run &R, Tallied &Input, Proof &Whole) {
  ++Input.Runs;
  if (!Input.First)
    Input.First = R.Part;
  if (!R.Part || urgency(R.Result)) {
    ++Whole.Unfinished;
    return;
  }
  // Each shard takes a census of its own, and those may differ too.
  if (!R.Part->Followed || R.Part->Path != Input.First->Path) {
    ++Whole.Diverged;
    return;
  }
  ++Input.Counted;
  Input.Covered += R.Part->Covered;
  Whole.Threaded |= R.Part->Threaded;
  Whole.BarriersChecked &= R.Part->BarriersChecked || !R.Part->Covered;
}

void addInput(const Tallied &Input, Proof &Whole) {
  if (!Input.Runs)
    return;
  ++Whole.Inputs;
  const Share Wanted = Input.First.value_or(Share{.Runs = Input.Runs});
  Whole.Safepoints += Wanted.Safepoints;
  Whole.Covered += Input.Covered;
  Whole.Missing += Wanted.Runs - std::min(Wanted.Runs, Input.Runs);
  if (Input.Counted == Wanted.Runs && Input.Covered == Wanted.Safepoints)
    ++Whole.InputsCovered;
  else if (!Input.Label.empty() && Whole.Uncovered.size() < MostNamed)
    Whole.Uncovered.push_back(Input.Label);
}

bool hasSetting(const Report &R, const char *Name, const char *Value) {
  const auto Found = R.Settings.find(Name);
  return Found != R.Settings.end() && Found->second == Value;
}

void renderClaim(const Proof &P, const Report &R, Page &Out) {
  Out.heading(
      fmt::format("EXHAUSTIVE: {}{} had a full collection, and nothing failed",
                  P.Safepoints == 1
                      ? "the one safepoint"
                      : "each of the " + counted(P.Safepoints, "safepoint"),
                  R.Settings.contains("corpus")
                      ? fmt::format(" of {}{}", counted(P.Inputs, "input"),
                                    R.Part.Count > 1 ? " in this shard" : "")
                      : ""),
      Verdict::Pass);
  const bool Protected = hasSetting(R, "--protect", "1");
  Words Shown = {"no full collection at any of them changes the result"};
  if (Protected && P.BarriersChecked)
    Shown = {"no stale pointer is used"};
  if (P.BarriersChecked)
    Shown.emplace_back("no store between two of them lacks its barrier");
  Out.item(fmt::format("proved, for {}{}: {}",
                       P.Inputs == 1 ? "this input" : "these inputs",
                       P.Threaded ? " and one order of the threads" : "",
                       join(Shown, ", and ")));
  if (!P.BarriersChecked)
    Out.item("not proved: write barriers, which only the verifier of "
             "Seedpoint's own heap checks");
  if (P.Threaded)
    Out.item("not proved: other orders of the threads, which a sweep with the "
             "default policy tries");
}

void renderShortfall(const Proof &P, const Report &R, Page &Out) {
  Out.heading(fmt::format("NOT EXHAUSTIVE: of {}, {} shown to be safe",
                          counted(P.Safepoints, "safepoint"),
                          P.Covered == 1 ? "1 was"
                          : P.Covered    ? fmt::format("{} were", P.Covered)
                                         : "none was"),
              Verdict::Timeout);
  if (P.Missing || !R.Complete)
    Out.item(R.Complete ? fmt::format("other shards hold {}: {} joins them",
                                      counted(P.Missing, "more run"),
                                      Out.code("seedpoint merge"))
                        : "the sweep was stopped early");
  if (P.Unfinished)
    Out.item(counted(P.Unfinished, "run") + " failed or did not finish");
  if (P.Diverged)
    Out.item(counted(P.Diverged, "run") +
             " met other safepoints than the control did: weak references, "
             "finalizers, addresses, the clock or threads steer the program");
  if (P.Inputs > P.InputsCovered && R.Complete && !P.Missing && !P.Unfinished &&
      !P.Diverged)
    Out.item("some safepoints got no collection, as in a signal handler, or "
             "in a process that lost the schedule or died during one");
  if (P.Inputs > 1)
    Out.item(fmt::format("{} of {} wholly covered", P.InputsCovered,
                         counted(P.Inputs, "input")));
  for (const std::string &Label : P.Uncovered)
    Out.item("not covered: " + Out.code(Label));
}

} // namespace

std::optional<Proof> Proof::of(const Report &R) {
  if (!hasSetting(R, "--policy", "exhaustive") ||
      R.Settings.contains("--control-only"))
    return std::nullopt;
  Proof Whole;
  Tallied Input;
  R.ForEachRun([&](const Run &Each) {
    if (Each.Result == Verdict::Skip)
      return;
    if (const std::string Label = Each.label(); Label != Input.Label) {
      addInput(Input, Whole);
      Input = {.Label = Label, .First = {}};
    }
    addRun(Each, Input, Whole);
  });
  addInput(Input, Whole);
  Whole.Complete =
      R.Complete && Whole.Safepoints && Whole.InputsCovered == Whole.Inputs;
  return Whole;
}

void Proof::render(const Report &R, Page &Out) const {
  if (Complete)
    renderClaim(*this, R, Out);
  else
    renderShortfall(*this, R, Out);
}

} // namespace seedpoint::tool
