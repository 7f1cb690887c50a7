#include "sweep/Judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include <sys/wait.h>

namespace seedpoint::tool {
namespace {

bool isDetected(const protocol::Finding &F) {
  return F.What > protocol::Fault::RuntimeError;
}

/// In a static program the C library's frames come first, with no source.
SourceFrames ownFrames(const Record &R, Symbolizer &Symbols) {
  SourceFrames Frames = Symbols.resolve(R, R.Found.Used);
  const auto Own = std::ranges::find_if(Frames, &SourceFrame::Line);
  if (Own != Frames.end())
    Frames.erase(Frames.begin(), Own);
  return Frames;
}

std::string innermostOf(SourceFrames Frames) {
  constexpr size_t MannerFrames = 4;
  Frames.resize(std::min(Frames.size(), MannerFrames));
  return describeStack("", Frames);
}

bool isUnusual(const Diagnostic &D, const std::vector<Diagnostic> &Usual) {
  // Leaks are listed by size, so which comes first depends on the schedule.
  return std::ranges::none_of(Usual, [&](const Diagnostic &Known) {
    return Known.Kind == D.Kind &&
           (D.Kind.starts_with("Leak") || Known.place() == D.place());
  });
}

/// A runner may expect its tests to fail, and a test may expect to panic.
bool endedTheRun(const Diagnostic &D, const Outcome &O) {
  if (O.isOfRunner() || D.Source == Diagnostic::Warning)
    return false;
  return WIFSIGNALED(O.Status) ||
         (D.Source == Diagnostic::MemoryError && O.Status != 0);
}

/// Takes out times such as "0.01 sec", and the spaces that align them.
std::string withoutDurations(std::string_view Text) {
  constexpr std::string_view Units[] = {"s",    "ms",     "us",     "sec",
                                        "secs", "second", "seconds"};
  std::string Result;
  for (size_t Start = 0;
       (Start = Text.find_first_of("0123456789")) != Text.npos;) {
    const auto Skip = [&](const char *Set, size_t From) {
      return std::min(Text.find_first_not_of(Set, From), Text.size());
    };
    const size_t Digits = Skip("0123456789.", Start), Unit = Skip(" ", Digits);
    const size_t End = Skip("abcdefghijklmnopqrstuvwxyz", Unit);
    const bool IsDuration =
        std::ranges::count(Units, Text.substr(Unit, End - Unit));
    Result +=
        IsDuration ? trimRight(Text.substr(0, Start)) : Text.substr(0, Digits);
    Text.remove_prefix(IsDuration ? End : Digits);
  }
  return Result.append(Text);
}

bool hasSameOutput(const Outcome &O, const Outcome &Control) {
  return O.Out == Control.Out ||
         (Control.isOfRunner() && O.Out.isWhole() && Control.Out.isWhole() &&
          withoutDurations(O.Out.Head) == withoutDurations(Control.Out.Head));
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

/// Every wait of one kind has the same library frames, which would bury the
/// program's own and make all deadlocks look alike.
SourceFrames withoutLibraries(const SourceFrames &Frames) {
  SourceFrames Own = Frames;
  std::erase_if(
      Own, [](const SourceFrame &F) { return !F.Line || isLibraryFrame(F); });
  return Own.empty() ? Frames : Own;
}

std::string explainDeadlock(const Record &R, Symbolizer &Symbols) {
  std::string Text = R.Found.Message;
  for (const protocol::StuckThread &Each : R.Stuck)
    Text +=
        fmt::format("\n  thread {} waits {}", Each.Number, Each.Reason) +
        describeStack("  at", withoutLibraries(Symbols.resolve(R, Each.Where)));
  return Text;
}

std::string explain(const Record &R, Symbolizer &Symbols) {
  const protocol::Finding &F = R.Found;
  if (F.What == protocol::Fault::Deadlock)
    return explainDeadlock(R, Symbols);
  std::string Text = fmt::format(
      "{} ({}safepoint {})",
      *F.Message ? F.Message : protocol::FaultNames[size_t(F.What)],
      F.Threaded ? fmt::format("thread {}, ", F.Thread) : "", F.Safepoint);
  const auto Add = [&](const char *Label, const protocol::Stack &Stack,
                       const std::string &Remark = "") {
    const SourceFrames Frames = Symbols.resolve(R, Stack);
    if (!Frames.empty())
      Text += describeStack(Label, Frames) + Remark;
  };
  Add(isDetected(F) ? "used at" : "stopped at", F.Used);
  Add("stored at", F.Stored);
  Add(F.WasFreed ? "freed at" : "moved at", F.Moved,
      describeCollection(F.MovedBy, F.Threaded));
  Add("allocated at", F.Allocated);
  Add("noticed at", F.Noticed);
  if (F.Threaded && F.Used.Depth && F.MovedBy.What != protocol::Kind::None)
    Text +=
        fmt::format("\n  thread {} lost the object, and thread {} collected",
                    F.Thread, F.MovedBy.Thread);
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

  R.Used = ownFrames(O.Recorded, Symbols);
  if (F.What == protocol::Fault::Deadlock)
    R.Used = withoutLibraries(R.Used);
  R.Manner += innermostOf(R.Used);
  if (*F.Holder)
    R.Place = fmt::format("offset {} of {}", F.HolderOffset, F.Holder);
  else if (!R.Used.empty())
    R.Place = R.Used.front().str();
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

std::string describeCollection(const protocol::Entry &When, bool Threaded) {
  if (When.What == protocol::Kind::None)
    return "";
  return fmt::format("   ({} collection, safepoint {}{})",
                     When.What == protocol::Kind::Full ? "full" : "minor",
                     When.Safepoint,
                     Threaded ? fmt::format(" of thread {}", When.Thread) : "");
}

std::vector<Diagnostic> diagnosticsOf(const Outcome &O, Symbolizer &Symbols) {
  // The runtime's copy comes first, since standard error may have been cut.
  auto All = findDiagnostics(O.Recorded.SanitizerReports + O.Err.text());
  for (Diagnostic &D : All)
    D.resolve(Symbols);
  return All;
}

Ruling judgeDiagnostic(const Diagnostic &D, const Outcome &O,
                       Symbolizer &Symbols) {
  Ruling R = {{Verdict::Fail, D.Kind, D.place(), D.Message}};
  for (const auto &[Label, Frames] : D.Stacks)
    R.Detail += describeStack(Label, Frames);
  if (!D.Stacks.empty()) {
    R.Used = D.Stacks[0].Frames;
  } else if (O.Recorded.Found.Signal == SIGABRT) {
    R.Used = ownFrames(O.Recorded, Symbols);
    R.Detail += describeStack("stopped at", R.Used);
  }
  R.Manner = innermostOf(R.Used);
  return R;
}

std::optional<Ruling> judgeEnding(const Outcome &O, const Limits &Bounds,
                                  Symbolizer &Symbols,
                                  const std::vector<Diagnostic> *Usual) {
  if (isDetected(O.Recorded.Found))
    return judgeFinding(O, Symbols);
  std::optional<Diagnostic> Lesser;
  for (const Diagnostic &D : diagnosticsOf(O, Symbols)) {
    if (!(Usual ? isUnusual(D, *Usual) : endedTheRun(D, O)))
      continue;
    if (D.Source != Diagnostic::Warning)
      return judgeDiagnostic(D, O, Symbols);
    if (!Lesser)
      Lesser = D;
  }
  if (Lesser)
    return judgeDiagnostic(*Lesser, O, Symbols);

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

std::optional<Ruling> judgeDifference(const Outcome &O, const Outcome &Control,
                                      const Case &C, bool CompareOutput) {
  const bool OutputDiffers = CompareOutput && !hasSameOutput(O, Control);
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
