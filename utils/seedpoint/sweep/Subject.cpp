#include "sweep/Subject.h"

#include "support/Error.h"
#include "support/Shell.h"
#include "sweep/Plan.h"

#include <algorithm>

#include <sys/wait.h>

namespace seedpoint::tool {

static constexpr const char *ScratchVariable = "scratch";
static constexpr const char *SettingWarning = "[seedpoint] warning: SEEDPOINT_";
static constexpr const char *ScratchWord = "\"$scratch\"";
static constexpr const char *AddressAdvice =
    "Objects moved and no stale pointer faulted, so the result likely depends "
    "on an address:\n"
    "  one that is hashed, ordered or printed (use sp_hash, which stays the "
    "same), or\n"
    "  one that a system call refused with EFAULT (use sp_pin), or\n"
    "  one that is stored where it is no reference, and compared later (use an "
    "sp_handle).\n"
    "Otherwise it depends on when weak references are cleared or finalizers "
    "run.";

std::string Schedule::find(std::string_view Name) const {
  std::string Found;
  for (const auto &[Each, Value] : Variables)
    if (Each == Name)
      Found = Value;
  return Found;
}

Session::Session(const Options &Opts) : Opts(Opts) {
  if (Opts.hasCorpus())
    Inputs = loadCorpus(Opts.Files, Opts.Part, {Opts.JsonPath, Opts.JUnitPath});
  else
    Inputs = {{Case()}, true, "", {}};
  Notes.insert(Inputs.Notes.begin(), Inputs.Notes.end());
  if (!Opts.RandomLayout && !canFixLayout() && !Opts.ControlOnly)
    note("this system does not let address randomisation be turned off, so a "
         "replay has other addresses than its run");
}

std::shared_ptr<Launcher> Session::findLauncher() {
  // A control alone gains nothing from a server, unless it skips a warm-up.
  const bool MayFork = !Opts.NoFork && !Opts.RandomLayout &&
                       !Opts.hasOwnSeeds() &&
                       (Opts.ForkPoint || !Opts.ControlOnly);
  auto Fresh = std::make_shared<Launcher>(MayFork, Opts.ForkPoint);
  if (Opts.mentions("{}") || Opts.mentions("{exe}"))
    return Fresh;
  const std::lock_guard Lock(Mutex);
  return Shared ? Shared : Shared = Fresh;
}

void Session::note(const std::string &Text) {
  const std::lock_guard Lock(Mutex);
  Notes.insert(Text);
}

/// An error's first line is its cause, and the rest is advice.
static Judgement blameTool(std::string_view Error) {
  const size_t End = std::min(Error.find('\n'), Error.size());
  return {Verdict::Infra, std::string(Error.substr(0, End)), "",
          std::string(trim(Error.substr(End)))};
}

Judgement blameControl(Judgement J) {
  J.Independent = J.Result == Verdict::Fail;
  if (J.Result == Verdict::Timeout)
    J.Cause = "the control run was " + J.Cause;
  return J;
}

Subject::Subject(Session &Shared, const Case &Input)
    : Shared(Shared), Opts(Shared.Opts), Input(Input), Source(Input.Path),
      Settled(Input.Settled) {
  try {
    if (!Settled)
      prepare();
    if (!Settled)
      runControl();
    if (!Settled && Opts.isExhaustive())
      takeCensus();
  } catch (const std::runtime_error &E) {
    Settled = blameTool(E.what());
  }
}

void Subject::prepare() {
  Starter = Shared.findLauncher();
  if (!Input.isComposed() && Opts.Build.empty())
    return;
  Scratch = std::make_shared<ScratchFolder>();
  Preparation.push_back(
      fmt::format("{}=$({})", ScratchVariable, ScratchFolder::ShellCommand));
  const std::string Copy = Scratch->path() + "/" + fileName(Input.Path);
  if (Input.isComposed()) {
    Preparation.push_back(compose(Input, Scratch->path(), ScratchWord));
    Source = Copy;
  }
  Executable = Copy + ".out";
  if (!Opts.Build.empty())
    build();
}

/// Quotes a word, and names the scratch folder in it by its variable.
static std::string quoteIn(const std::shared_ptr<const ScratchFolder> &Scratch,
                           std::string_view Word) {
  const size_t At =
      Scratch ? Word.find(Scratch->path()) : std::string_view::npos;
  if (At == std::string_view::npos)
    return shellQuote(Word);
  return (At ? shellQuote(Word.substr(0, At)) : "") + ScratchWord +
         quoteIn(Scratch, Word.substr(At + Scratch->path().size()));
}

void Subject::build() {
  const std::string Script =
      substituteInScript(Opts.Build, {{"{src}", quoteIn(Scratch, Source)},
                                      {"{exe}", quoteIn(Scratch, Executable)}});
  Preparation.push_back(fmt::format("{}={} sh -c {} </dev/null >&2",
                                    ScratchVariable, ScratchWord,
                                    shellQuote(Script)));
  const Observed Built =
      execute({"/bin/sh", "-c", Script}, {{ScratchVariable, Scratch->path()}},
              openToRead("/dev/null"), {Opts.BuildSeconds});
  if (Built.succeeded())
    return;
  const int Code = WIFEXITED(Built.Status) ? WEXITSTATUS(Built.Status) : 0;
  if (Built.CutOff != Cut::None)
    Settled = {Verdict::Timeout, "the build was cut off by --build-timeout"};
  else if (Code == 126 || Code == 127)
    fail("the shell cannot run the --build command\n{}", Built.lastErrors());
  else if (contains(Built.Err.text(), "No space left on device"))
    fail("the build ran out of disk space\n{}", Built.lastErrors());
  else if (Code && Input.Expected.expectsFailure() &&
           !judgeExpectation(Built, Input))
    Settled = {Opts.ControlOnly ? Verdict::Pass : Verdict::Vacuous,
               "the build fails, as the file expects"};
  else
    Settled = {Verdict::Fail, "the build failed", Input.Name,
               Built.describeEnd() + "\n" + Built.lastErrors(), true};
}

bool Subject::comparesOutput() const {
  return !Opts.NoCompare && !Input.OutputVaries && !OutputVaries;
}

std::string Subject::label() const {
  return Input.Name + (Input.Variant.empty() ? "" : "#") + Input.Variant;
}

void Subject::noteCoverage(const Record &Of) {
  Shared.Sites.add(Of, label(), Scratch ? Scratch->path() : "");
  Shared.Contexts.add(Of, Opts.Build.empty() ? "" : label());
}

Launch Subject::describeLaunch(const Schedule &S) const {
  const std::string Seed = S.Seed ? std::to_string(*S.Seed) : Opts.ControlSeed;
  Placeholders Values = {{"{seed}", Seed.empty() ? "0" : Seed}};
  if (Opts.hasCorpus())
    Values.insert(Values.end(), {{"{}", Source}, {"{exe}", Executable}});

  Launch L;
  for (const std::string &Word : Child ? Words() : Opts.Command) {
    if (Input.Module && !Opts.ModuleFlag.empty() && Word == "{}")
      L.Args.push_back(Opts.ModuleFlag);
    L.Args.push_back(substitute(Word, Values));
  }
  if (Child)
    L.Args = Child->Command;
  L.Input = Child ? Child->Input : substitute(Opts.Input, Values);
  L.Addresses = Opts.layout();
  L.Changes = S.Variables;
  if (!Opts.SeedVariable.empty() && !Seed.empty())
    L.Changes.emplace_back(Opts.SeedVariable, Seed);
  if (Opts.ForkPoint)
    L.Changes.emplace_back("SEEDPOINT_FORK_POINT", "1");
  if (Opts.ForkPoint && Opts.hasCorpus())
    L.Changes.emplace_back("SEEDPOINT_INPUT", Source);
  L.Bounds = Opts.Bounds;
  // Keep enough to compare with all that the file expects.
  if (Input.Expected.Output)
    for (const std::string &Line : *Input.Expected.Output)
      L.Bounds.OutputBytes += Line.size() + 2;
  return L;
}

std::string Subject::replay(const Schedule &S,
                            const std::string &Wrapper) const {
  const Launch L = describeLaunch(S);
  Words Parts;
  for (const auto &Entry : Opts.Inherited)
    if (std::none_of(L.Changes.begin(), L.Changes.end(), [&](const auto &Ours) {
          return Ours.first == Entry.first;
        }))
      Parts.push_back(Entry.first + "=" + shellQuote(Entry.second));
  for (const auto &[Name, Value] : L.Changes)
    Parts.push_back(Name + "=" + quoteIn(Scratch, Value));
  if (!Wrapper.empty())
    Parts.push_back(Wrapper);
  else if (L.Addresses == Layout::Fixed)
    Parts.push_back(replayWrapper());
  for (const std::string &Word : L.Args)
    Parts.push_back(quoteIn(Scratch, Word));
  Parts.push_back("<" + quoteIn(Scratch, L.Input));
  Words Steps = Preparation;
  Steps.push_back(join(Parts, " "));
  return join(Steps, " && ");
}

void Subject::runControl() {
  Launch L = describeLaunch({});
  L.Wishes = Opts.ControlOnly ? 0U : protocol::WantCompiledSites;
  Control = Starter->run(L);
  if (!Control.Recorded.HasRuntime && !Opts.ControlOnly && !Opts.hasOwnSeeds())
    failNoRuntime(Control);
  if (const std::string Obstacle = Starter->obstacle(); !Obstacle.empty())
    Shared.note("each run was an exec, because " + Obstacle);
  // A mistyped setting would otherwise go unseen in a sweep that passes.
  for (const std::string_view Line : splitLines(Control.Recorded.Warnings))
    if (Line.starts_with(SettingWarning) &&
        !contains(Line, "does nothing without"))
      Shared.note(printable(Line.substr(Line.find("SEEDPOINT_"))));
  if (!Opts.ControlOnly)
    noteCoverage(Control.Recorded);

  if (const auto Ruled = judgeControl())
    Settled = blameControl(*Ruled);
  else if (Opts.ControlOnly)
    Settled.emplace();
  else if (comparesOutput() && !Input.Expected.Output)
    Settled = compareControls(Control, describeLaunch({}));

  // A runner judges its tests itself, and may list them in any order.
  if (Settled && Settled->Result == Verdict::Infra && Control.isOfRunner() &&
      Control.Recorded.Programs.size() > 1) {
    OutputVaries = true;
    Settled = compareControls(Control, describeLaunch({}));
    Shared.note(
        "the runner's output varies, so only its exit status is compared");
  }
}

std::optional<Ruling> Subject::judgeControl() {
  UsualDiagnostics = diagnosticsOf(Control, Shared.Symbols);
  std::optional<Ruling> Ruled =
      judgeEnding(Control, Opts.Bounds, Shared.Symbols);
  // A rooting bug that needs no schedule is still best explained by a detector.
  if (Ruled && Ruled->Result == Verdict::Fail && Control.Recorded.HasRuntime) {
    const Schedule Detectors = scheduleWith({{"SEEDPOINT_EXPLAIN", "1"}});
    const Trial Again = attempt(Detectors);
    if (Again.Result.Recorded.Found.What > protocol::Fault::RuntimeError) {
      ControlSchedule = Detectors;
      const std::string Plain = Ruled->Cause;
      Ruled = Again.Ruled;
      Ruled->Detail +=
          "\nwithout the detectors, the control run ends with " + Plain;
    }
  }
  if (Control.CutOff == Cut::Time)
    if (auto Deadlock = findControlDeadlock())
      return Deadlock;
  if (Ruled)
    return Ruled;
  Ruled = judgeExpectation(Control, Input);
  // With nothing to compare, only the status is left to go by.
  if (!Ruled && Opts.ControlOnly && !Control.succeeded() &&
      !Input.Expected.expectsFailure())
    Ruled = Ruling{{Verdict::Fail, Control.describeEnd(), Input.Name,
                    Control.lastErrors()}};
  if (Ruled && !Control.succeeded())
    for (const Diagnostic &D : UsualDiagnostics)
      if (D.Source != Diagnostic::Warning)
        return judgeDiagnostic(D, Control, Shared.Symbols);
  return Ruled;
}

Schedule Subject::scheduleWith(Settings Variables) const {
  Variables.emplace_back("SEEDPOINT_PROTECT", Opts.Protect);
  if (!Opts.NoVerify)
    Variables.emplace_back("SEEDPOINT_VERIFY",
                           Opts.isExhaustive() ? "all" : "1");
  return {std::nullopt, std::move(Variables)};
}

Schedule Subject::scheduleFor(uint64_t Seed, bool Interleaved, Run &Described) {
  if (!Control.Recorded.HasRuntime)
    return {Seed, {}};
  if (Opts.isExhaustive()) {
    Described.Policy = Opts.Policy;
    return scheduleForShare(1 + Opts.Seeds.find(Seed).value(),
                            Opts.Seeds.size());
  }
  // Every program of a run gets the same rate, so the longest must afford it.
  const Record &Usual = Interleaved ? interleavedControl() : Control.Recorded;
  protocol::Counters Longest = Usual.Totals;
  for (const Program &Each : Usual.Programs)
    Longest.Safepoints = std::max(Longest.Safepoints, Each.Safepoints);
  const Plan P = planSeed(Seed, Opts.Policy, Opts.Rate, Longest);
  Described.Policy = P.Guided ? "guided" : "uniform";
  Settings Variables = {{"SEEDPOINT_SEED", std::to_string(Seed)},
                        {"SEEDPOINT_POLICY", Described.Policy}};
  if (P.Rate) {
    Described.Rate = spellRate(*P.Rate);
    Variables.emplace_back("SEEDPOINT_RATE", Described.Rate);
  }
  if (Interleaved)
    Variables.emplace_back("SEEDPOINT_INTERLEAVE", "1");
  return {Seed, scheduleWith(std::move(Variables)).Variables};
}

Trial Subject::attempt(const Schedule &S, const TrialOptions &How) {
  Launch L = describeLaunch(S);
  L.Wishes = How.Wishes;
  L.Afresh = How.Afresh;
  L.Bounds.Seconds =
      std::min(L.Bounds.Seconds, How.Seconds.value_or(L.Bounds.Seconds));
  Trial T = {Starter->run(L), {}, nullptr, S};
  const Record &Recorded = T.Result.Recorded;
  std::optional<Ruling> Ruled =
      judgeEnding(T.Result, L.Bounds, Shared.Symbols, &UsualDiagnostics);
  if (!Ruled) {
    Ruled = judgeDifference(T.Result, How.Afresh ? freshControl() : Control,
                            Input, comparesOutput());
    if (Ruled && T.Result.Status == Control.Status)
      Ruled = reconsiderOutput(T, How.Afresh, *Ruled);
    if (Ruled && Recorded.ManagedHeap && Recorded.Totals.Moved &&
        Opts.Protect == "1")
      Ruled->Detail = std::string(trim(Ruled->Detail + "\n" + AddressAdvice));
  }
  if (!Ruled)
    Ruled = judgeOtherProcesses(T.Result, Control);
  if (!Ruled)
    Ruled = judgeExpectation(T.Result, Input);
  if (Ruled)
    T.Ruled = *Ruled;
  else if (Control.Recorded.HasRuntime && !Recorded.Totals.Effective)
    T.Ruled.Result = Verdict::Vacuous;
  return T;
}

static void takeCounts(const Outcome &O, Run &Into) {
  const protocol::Counters &Totals = O.Recorded.Totals;
  Into.Seconds = O.Seconds;
  Into.Counts = {Totals.Safepoints + O.Recorded.OtherSafepoints,
                 Totals.Scheduled, Totals.Pressure, Totals.Moved};
  if (O.Recorded.HasRuntime)
    Into.Fingerprint = fmt::format("{:016x}", Totals.Fingerprint);
}

Run Subject::run(std::optional<uint64_t> Seed, uint32_t Wishes, Trial *Made,
                 bool InterleaveAnySeed) {
  Run R;
  R.File = Input.Name;
  R.Variant = Input.Variant;
  R.Seed = Seed;
  R.Id = R.makeId();
  const bool Interleaved = !Settled && mayInterleave() &&
                           (InterleaveAnySeed || !leavesFree(*Seed, Opts));
  const Schedule S =
      Settled ? ControlSchedule : scheduleFor(*Seed, Interleaved, R);
  R.Replay = replay(S);

  Trial Own;
  Trial &T = Made ? *Made : Own;
  Judgement &Judged = R;
  try {
    if (Settled) {
      Judged = *Settled;
    } else {
      T = attempt(S, {Wishes});
      takeCounts(T.Result, R);
      R.Threads = describeThreads(T);
      if (T.Result.CutOff == Cut::None)
        noteCoverage(T.Result.Recorded);
      if (Opts.isExhaustive())
        R.Part = shareOf(T.Result);
      traceToChild(S, Wishes, T);
      Judged = T.Ruled.Compared && !T.Alone
                   ? doubtDifference().value_or(T.Ruled)
                   : Judgement(T.Ruled);
      if (T.Alone) {
        R.Replay = T.Alone->replay(S);
        R.Process = T.Alone->Input.Name;
      }
      if (R.Result == Verdict::Fail && !R.Independent && !Made)
        R.Variation = describeVariation(T.Alone ? *T.Alone : *this, S, T);
    }
  } catch (const std::runtime_error &E) {
    Judged = blameTool(E.what());
  }
  for (std::string *Text : {&R.Cause, &R.Place, &R.Detail})
    *Text = printable(*Text);
  if (!Seed)
    takeCounts(Control, R);
  return R;
}

void Subject::close() {
  Starter.reset();
  Shared.Sites.close(label());
  Shared.Contexts.close(label(), Shared.Symbols);
}

} // namespace seedpoint::tool
