// One case, made ready to run: composed, built, and with its control run made.
// `sweep` and `shrink` both run seeds through this, so they run them alike.
#ifndef SEEDPOINT_SWEEP_SUBJECT_H
#define SEEDPOINT_SWEEP_SUBJECT_H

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

private:
  std::mutex Mutex;
  std::shared_ptr<Launcher> Shared;
  std::set<std::string> Notes;
};

/// What sets one run of a case apart from another.
struct Schedule {
  std::optional<uint64_t> Seed; // for a runtime of the program's own
  Settings Variables;
};

struct Trial {
  Outcome Result;
  Ruling Ruled;
};

/// After the constructor, any number of threads may make runs.
class Subject {
public:
  Subject(Session &Shared, const Case &Input);

  /// The verdict of every seed, if the control or the file decides it.
  const std::optional<Judgement> &settled() const { return Settled; }
  const Outcome &control() const { return Control; }

  /// Makes a seed's run, or with no seed reports the control's.
  Run run(std::optional<uint64_t> Seed, uint32_t Wishes = 0,
          Trial *Made = nullptr);

  /// The detectors, and `Variables`.
  Schedule scheduleWith(Settings Variables) const;
  /// `Seconds` can only shorten --timeout.
  Trial attempt(const Schedule &S, uint32_t Wishes = 0,
                std::optional<double> Seconds = {});

  /// A shell command that repeats a run, with `Wrapper` before the program.
  std::string replay(const Schedule &S, const std::string &Wrapper = "") const;

  /// Call after the last run.
  void close();

private:
  void prepare();
  void build();
  void runControl();
  std::optional<Judgement> compareControls(const Outcome &First, bool Afresh);
  std::optional<Judgement> doubtDifference(const Outcome &Differing);
  Schedule scheduleFor(uint64_t Seed, Run &Described) const;
  Launch describeLaunch(const Schedule &S) const;
  bool comparesOutput() const;
  std::string label() const;

  Session &Shared;
  const Options &Opts;
  const Case &Input;
  std::optional<ScratchFolder> Scratch;
  std::string Source;
  std::string Executable;
  /// Shell commands that make the scratch folder and its contents.
  Words Preparation;
  std::shared_ptr<Launcher> Runner;
  Outcome Control;
  std::optional<Judgement> Settled;
  std::once_flag TriedAfresh;
  std::optional<Judgement> AfreshVerdict;
};

} // namespace seedpoint::tool

#endif
