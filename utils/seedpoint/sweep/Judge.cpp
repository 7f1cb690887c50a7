#include "sweep/Judge.h"

#include <fmt/core.h>

#include <algorithm>

#include <sys/wait.h>

namespace seedpoint::tool {
namespace {

constexpr size_t ShownFrames = 6;
constexpr size_t MannerFrames = 4;

/// Drops each word that starts with a digit: counts and addresses change with
/// the schedule though the bug does not.
std::string withoutNumbers(std::string_view Text) {
  std::string Result;
  bool InWord = false;
  bool InNumber = false;
  for (const unsigned char C : Text) {
    InNumber = std::isalnum(C) && (InWord ? InNumber : std::isdigit(C));
    InWord = std::isalnum(C);
    if (!InNumber && C != '-')
      Result += C;
  }
  return Result;
}

std::string lastErrorLine(const Observed &O) {
  const std::string Errors = O.lastErrors();
  return withoutNumbers(Errors.substr(Errors.rfind('\n') + 1));
}

std::string withErrors(const std::string &Text, const Observed &O) {
  const std::string Errors = O.lastErrors();
  if (Errors.empty())
    return Text;
  return fmt::format("{}{}standard error:\n  {}", Text,
                     Text.empty() ? "" : "\n",
                     replaceAll(Errors, "\n", "\n  "));
}

std::string explain(const Record &R, Symbolizer &Symbols) {
  const protocol::Finding &F = R.Found;
  std::string Text = fmt::format(
      "{} ({}safepoint {})",
      *F.Message ? F.Message : protocol::FaultNames[size_t(F.What)],
      F.Thread ? fmt::format("thread {}, ", F.Thread) : "", F.Safepoint);
  const auto Add = [&](const char *Label, const protocol::Stack &Stack,
                       const std::string &Remark = "") {
    const SourceFrames Frames = Symbols.resolve(R, Stack);
    if (!Frames.empty())
      Text +=
          fmt::format("\n  {:<13}{}{}", Label, describeStack(Frames), Remark);
  };
  Add(F.What == protocol::Fault::Signal ||
              F.What == protocol::Fault::RuntimeError
          ? "stopped at"
          : "used at",
      F.Used);
  Add("stored at", F.Stored);
  Add("moved at", F.Moved,
      F.MovedBy.What == protocol::Kind::None
          ? ""
          : fmt::format("   ({} collection, safepoint {})",
                        F.MovedBy.What == protocol::Kind::Full ? "full"
                                                               : "minor",
                        F.MovedBy.Safepoint));
  Add("allocated at", F.Allocated);
  Add("noticed at", F.Noticed);
  return Text;
}

Ruling judgeFinding(const Outcome &O, Symbolizer &Symbols) {
  const protocol::Finding &F = O.Recorded.Found;
  Symbols.prefetch(O.Recorded);
  Ruling R;
  R.Result = Verdict::Fail;
  R.Cause = F.What == protocol::Fault::Signal
                ? "signal " + signalName(F.Signal)
                : protocol::FaultNames[size_t(F.What)];
  R.Detail = withErrors(explain(O.Recorded, Symbols), O);
  // The object's type is left out: whether it is known depends on the schedule.
  R.Manner = lastErrorLine(O);
  if (F.What == protocol::Fault::RuntimeError)
    R.Manner += withoutNumbers(F.Message);

  SourceFrames Used = Symbols.resolve(O.Recorded, F.Used);
  // In a static program the C library's frames come first, with no source.
  if (const auto Ours =
          std::find_if(Used.begin(), Used.end(),
                       [](const SourceFrame &S) { return S.Line; });
      Ours != Used.end())
    Used.erase(Used.begin(), Ours);
  Used.resize(std::min(Used.size(), MannerFrames));
  R.Manner += describeStack(Used);
  if (*F.Holder)
    R.Place = fmt::format("offset {} of {}", F.HolderOffset, F.Holder);
  else if (!Used.empty())
    R.Place = Used.front().str();
  return R;
}

std::string describeOutputs(const Output &Control, const Output &Ours) {
  if (Control.Head == Ours.Head)
    return fmt::format("the outputs differ after their first {}",
                       counted(Ours.Head.size(), "byte"));
  const std::string Line =
      describeDifference(splitLines(Control.Head), splitLines(Ours.Head));
  return Line.empty() ? "the outputs differ in their line endings" : Line;
}

} // namespace

std::string describeStack(const SourceFrames &Frames) {
  Words Parts;
  for (size_t I = 0; I < std::min(Frames.size(), ShownFrames); ++I)
    Parts.push_back(fmt::format("#{} {}", I, Frames[I].str()));
  return join(Parts, "   ");
}

std::optional<Ruling> judgeEnding(const Outcome &O, const Limits &Bounds,
                                  Symbolizer &Symbols) {
  const protocol::Fault What = O.Recorded.Found.What;
  // A program may recover from a signal of its own making.
  const bool Survived =
      O.CutOff != Cut::None || (O.Recorded.Exited && !WIFSIGNALED(O.Status));
  if (What != protocol::Fault::None &&
      !(What == protocol::Fault::Signal && Survived))
    return judgeFinding(O, Symbols);
  if (O.CutOff == Cut::Time)
    return Ruling{{Verdict::Timeout,
                   fmt::format("cut off by --timeout {}", Bounds.Seconds)}};
  if (O.CutOff == Cut::Memory)
    return Ruling{{Verdict::Timeout, "cut off by --max-memory", "",
                   "it used more than " + counted(Bounds.MemoryBytes, "byte")}};
  if (WIFSIGNALED(O.Status))
    return Ruling{{Verdict::Fail, O.describeEnd(), "", withErrors("", O)},
                  false,
                  lastErrorLine(O)};
  return std::nullopt;
}

std::optional<Ruling> judgeExpectation(const Observed &O, const Case &C) {
  const std::string Miss =
      C.Expected.check(WEXITSTATUS(O.Status), O.Out.text(), O.Err.text());
  if (Miss.empty())
    return std::nullopt;
  return Ruling{
      {Verdict::Fail, "missed expectation", C.Name, withErrors(Miss, O)},
      true,
      withoutNumbers(Miss)};
}

std::optional<Ruling> judgeDifference(const Observed &O,
                                      const Observed &Control, const Case &C,
                                      bool CompareOutput) {
  const bool OutputDiffers = CompareOutput && O.Out != Control.Out;
  if (O.Status == Control.Status && !OutputDiffers)
    return std::nullopt;
  const std::string Difference =
      OutputDiffers ? describeOutputs(Control.Out, O.Out) : "";
  const std::string Cause =
      O.Status == Control.Status
          ? "output differs from the control's"
          : fmt::format("{} instead of the control's {}", O.describeEnd(),
                        WEXITSTATUS(Control.Status));
  return Ruling{{Verdict::Fail, Cause, C.Name, withErrors(Difference, O)},
                true,
                Difference.substr(0, Difference.find(':')) +
                    withoutNumbers(Difference) + lastErrorLine(O)};
}

std::optional<Ruling> judgeOtherProcesses(const Outcome &O,
                                          const Outcome &Control) {
  if (O.Recorded.OtherCrashes <= Control.Recorded.OtherCrashes)
    return std::nullopt;
  return Ruling{{Verdict::Fail, "another process of the run crashed", "",
                 withErrors("", O)},
                true};
}

} // namespace seedpoint::tool
