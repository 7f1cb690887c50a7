// One case, made ready to run: composed, built, and with its control run made.
// `sweep` and `shrink` both run seeds through this, so they run them alike.
#ifndef SEEDPOINT_SWEEP_SUBJECT_H
#define SEEDPOINT_SWEEP_SUBJECT_H

#include "sweep/ContextLog.h"
#include "sweep/Judge.h"
#include "sweep/Options.h"
#include "sweep/SiteLog.h"

namespace seedpoint::tool {

/// What all the cases of a command share.
class Session {
public:
  explicit Session(const Options &Opts);

  /// One launcher for all cases if the command is the same for all.
  std::shared_ptr<Launcher> findLauncher();
  void note(const std::string &Text);
  std::set<std::string> takeNotes() { return std::move(Notes); }

  const Options &Opts;
  Corpus Inputs;
  Symbolizer Symbols;
  SiteLog Sites;
  ContextLog Contexts;

private:
  std::mutex Mutex;
  std::shared_ptr<Launcher> Shared;
  std::set<std::string> Notes;
};

/// What sets one run of a case apart from another.
struct Schedule {
  std::optional<uint64_t> Seed; // for a runtime of the program's own
  Settings Variables;

  /// Empty if the variable is not set.
  std::string find(std::string_view Name) const;
  bool isInterleaved() const { return find("SEEDPOINT_INTERLEAVE") == "1"; }
};

class Subject;

struct Trial {
  Outcome Result;
  Ruling Ruled;
  /// If the failure was traced to one of a runner's programs: that program,
  /// whose run alone this is.
  std::shared_ptr<Subject> Alone{};
  Schedule Used{};
};

/// Marks a control's failure as one that no seed is to blame for.
Judgement blameControl(Judgement J);

/// Whether a sweep lets the threads of this seed's run race.
bool leavesFree(uint64_t Seed, const Options &Opts);

/// How a trial is made, beyond its schedule.
struct TrialOptions {
  uint32_t Wishes = 0;
  /// It can only shorten --timeout.
  std::optional<double> Seconds{};
  bool Afresh = false;
};

/// After the constructor, any number of threads may make runs.
class Subject {
public:
  Subject(Session &Shared, const Case &Input);
  /// One of the programs that `Runner` starts, by itself.
  Subject(const Subject &Runner, const Program &Child);

  /// The verdict of every seed, if the control or the file decides it.
  const std::optional<Judgement> &settled() const { return Settled; }
  const Outcome &control() const { return Control; }

  /// Makes a seed's run, or with no seed reports the control's. A caller that
  /// takes the trial confirms a failure for itself.
  Run run(std::optional<uint64_t> Seed, uint32_t Wishes = 0,
          Trial *Made = nullptr, bool InterleaveAnySeed = false);

  /// The detectors, and `Variables`.
  Schedule scheduleWith(Settings Variables) const;
  Trial attempt(const Schedule &S, const TrialOptions &How = {});

  /// In how many of `Times` new processes the schedule fails as `Seen` did.
  unsigned countRepeats(const Schedule &S, const Trial &Seen, unsigned Times);

  /// A shell command that repeats a run. `Wrapper` goes before the program, in
  /// place of the one that fixes its addresses.
  std::string replay(const Schedule &S, const std::string &Wrapper = "") const;

  /// What an exhaustive sweep of a case that is not settled will take, if this
  /// shard makes so many of its runs. It makes a short run to find out.
  std::string describeCost(uint64_t RunsHere);

  /// Call after the last run.
  void close();

private:
  void prepare();
  void build();
  void runControl();
  std::optional<Ruling> judgeControl();
  Schedule scheduleFor(uint64_t Seed, bool Interleaved, Run &Described);
  Launch describeLaunch(const Schedule &S) const;
  bool comparesOutput() const;
  std::string label() const;
  void noteCoverage(const Record &Of);

  // In Confirm.cpp.
  const Outcome &freshControl();
  std::optional<Judgement> compareControls(const Outcome &First,
                                           const Launch &Again);
  std::optional<Judgement> doubtDifference();
  std::string describeVariation(Subject &Failing, const Schedule &S,
                                const Trial &Seen);

  // In Exhaustive.cpp.
  Schedule scheduleForShare(uint64_t Index, uint64_t Count) const;
  void takeCensus();
  Share shareOf(const Outcome &O) const;

  // In Threads.cpp.
  bool mayInterleave() const;
  const Record &interleavedControl();
  std::string describeThreads(const Trial &T);
  Outcome runUncollected(const Schedule &Order, bool Afresh = false);
  std::optional<Ruling> findControlDeadlock();
  bool orderDecidesOutput();
  std::optional<Ruling> reconsiderOutput(const Trial &T, bool Afresh,
                                         const Ruling &Different);

  // In Runner.cpp.
  std::optional<Trial> failAlone(const Program &P, const Schedule &S,
                                 uint32_t Wishes) const;
  void traceToChild(const Schedule &S, uint32_t Wishes, Trial &Whole);

  Session &Shared;
  const Options &Opts;
  const Case Input;
  /// Set if this is one of a runner's programs.
  std::optional<Program> Child;
  std::shared_ptr<const ScratchFolder> Scratch;
  std::string Source;
  std::string Executable;
  /// Shell commands that make the scratch folder and its contents.
  Words Preparation;
  std::shared_ptr<Launcher> Starter;
  Outcome Control;
  Outcome Census;
  /// What a replay of the control needs, to fail as the report says.
  Schedule ControlSchedule;
  std::vector<Diagnostic> UsualDiagnostics;
  bool OutputVaries = false;
  std::optional<Judgement> Settled;

  std::once_flag MadeFreshControl, TriedLayouts, TriedOrders, MadeInTurns;
  Outcome InTurns;
  bool OrderDecides = false;
  Outcome FreshControl;
  std::optional<Judgement> LayoutVerdict;
  std::mutex VariationsMutex;
  /// By cause and place; empty if the failure repeats.
  std::map<std::string, std::string> Variations;
};

} // namespace seedpoint::tool

#endif
