#include "report/Render.h"

#include <fmt/core.h>

namespace seedpoint::tool {

static std::string describe(const Judgement &J, const Page &Out) {
  if (J.Cause.empty())
    return nameOf(J.Result);
  return fmt::format("{} ({})", nameOf(J.Result), Out.code(J.Cause));
}

ExitStatus renderChanges(const Report &R, const Report &Baseline, Page &Out) {
  std::map<std::string, Judgement> Before;
  Baseline.ForEachRun(
      [&](const Run &Old) { Before[Old.Id] = {Old.Result, Old.Cause}; });

  Words NewFailures, Fixes, Changes;
  Tally Changed;
  R.ForEachRun([&](const Run &New) {
    const auto Entry = Before.extract(New.Id);
    const Judgement *Old = Entry ? &Entry.mapped() : nullptr;
    // Places are left out, since any edit moves their lines.
    if (Old && Old->Result == New.Result && Old->Cause == New.Cause)
      return;
    const bool Failed = Old && Old->Result == Verdict::Fail;
    if (!Old || Old->Result != New.Result)
      ++Changed[New.Result];
    // A failure that is now cut off, skipped or vacuous is not shown fixed.
    Words &List = New.Result == Verdict::Fail && !Failed  ? NewFailures
                  : New.Result == Verdict::Pass && Failed ? Fixes
                                                          : Changes;
    List.push_back(fmt::format("{}: {}, was {}", Out.code(New.Id),
                               describe(New, Out),
                               Old ? describe(*Old, Out) : "absent"));
  });
  for (const auto &[Id, Old] : Before)
    Changes.push_back(
        fmt::format("{}: absent, was {}", Out.code(Id), describe(Old, Out)));

  const auto Section = [&](const char *Title, const Words &List, Verdict Tone) {
    if (!List.empty())
      Out.heading(fmt::format("{} ({})", Title, List.size()), Tone);
    Out.list(List.size(), 50, [&](size_t I) { return List[I]; });
  };
  Section("New failures", NewFailures, Verdict::Fail);
  Section("Fixed", Fixes, Verdict::Pass);
  Section("Changed", Changes, Verdict::Timeout);
  if (NewFailures.empty() && Fixes.empty() && Changes.empty())
    Out.heading("Same as the baseline", Verdict::Pass);

  if (Changed[Verdict::Fail])
    return ExitFailure;
  if (Changed[Verdict::Infra])
    return ExitTrouble;
  const bool Shown = R.Summary[Verdict::Pass] || R.Summary[Verdict::Fail] ||
                     R.exitStatus() == ExitClean;
  return Changed[Verdict::Timeout] || !R.Complete || !Shown ? ExitNothingShown
                                                            : ExitClean;
}

} // namespace seedpoint::tool
